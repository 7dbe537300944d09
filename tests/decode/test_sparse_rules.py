from collections import Counter

import pytest

from hiero.decode import Decoder
from hiero.decode.sparse_rules import SparseRules, shape_names
from hiero.grammar import load_grammar

GRAMMAR = """\
[X] ||| a ||| A ||| Rule=1 ||| 0-0
[X] ||| b ||| the B the ||| Rule=1 ||| 0-1
[X] ||| de b ||| B ||| Rule=1 ||| 1-0
[X] ||| [X,1] de [X,2] ||| [X,2] of [X,1] ||| Rule=1 ||| 1-1
[X] ||| a de [X,1] ||| [X,1] A ||| Rule=1 ||| 0-1
"""
NAMES = ["Rule", "Drop:de", "Drop:a", "Add:the", "Add:of", "Add:unseen", *shape_names()]
EXPECTED = {
    "A B": {"Drop:de": 1},
    "the B the of A": {"Add:the": 2, "Shape:XwX>XX": 1},
    "the B the A": {"Add:the": 2, "Drop:de": 1, "Shape:wX>Xw": 1},
}


@pytest.mark.parametrize(
    ("weights", "best"),
    [({"Add:the": -1}, "A B"), ({"Drop:de": -1}, "the B the of A"), ({"Shape:wX>Xw": 1}, "the B the A")],
)
def test_dropped_words_added_words_and_shapes_are_counted_and_scored(weights, best, tmp_path):
    (tmp_path / "grammar").write_text(GRAMMAR)
    rules = SparseRules(load_grammar(tmp_path / "grammar"), NAMES)
    decoder = Decoder([rules], [], weights | {"PassThrough": -10})
    found = decoder.nbest(["a", "de", "b"], 3, describe=3)
    assert found.texts[0] == best
    for text, row in zip(found.texts, found.features, strict=True):
        counts = Counter({name: value for name, value in zip(decoder.feature_names, row, strict=True) if ":" in name})
        assert +counts == EXPECTED[text]
