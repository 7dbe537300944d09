"""The `kenlm` package reads ARPA files through the same interface as its binary ones, which it cannot write."""

import random

import pytest

from hiero.core.errors import InputError
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode import Decoder
from hiero.decode.kenlm_feature import KenlmFeature
from hiero.formats.engine import Engine
from hiero.formats.recipe import plain_recipe
from hiero.grammar import load_grammar
from hiero.lm import estimate, pack, write_arpa

pytest.importorskip("kenlm")

SIDES = """A ||| a
A ||| b c
A |||
B ||| b
B ||| a b a
B ||| <s>
B ||| new
[X,1] B ||| c [1] a
[X,1] A [X,2] ||| [2] [1]
A [X,1] ||| [1] b"""
RULES = "".join(f"[X] ||| {sides} ||| Cost={cost}\n" for cost, sides in enumerate(SIDES.splitlines()))


@pytest.mark.parametrize("order", [2, 3, 5])
def test_the_same_lists_as_with_our_own_table(write, tmp_path, order):
    chance, words = random.Random(order), Vocabulary()
    text = "".join(" ".join(chance.choices(["a", "b", "c", "<s>"], [4, 4, 2, 1], k=7)) + "\n" for _ in range(30))
    ngrams = estimate(words.encode(text), words, order=order)
    write_arpa(ngrams, tmp_path / "model.arpa")
    grammar, weights = load_grammar(write(grammar=RULES)), {"LanguageModel": 1, "Cost": -0.01}
    ours, theirs = (
        Decoder([grammar], [model], weights, pop_limit=0)
        for model in (pack(ngrams), KenlmFeature(tmp_path / "model.arpa"))
    )
    for line in ["", *(" ".join(chance.choices("AB", k=4)) for _ in range(6))]:
        expected, found = (decoder.nbest(line.split(), 10_000) for decoder in (ours, theirs))
        assert dict(zip(found.texts, found.scores, strict=True)) == pytest.approx(
            dict(zip(expected.texts, expected.scores, strict=True)), abs=1e-3
        )


def test_a_damaged_binary_file(write):
    model = write(model="mmap lm http://kheafield.com/code format version 5\n" + "\0" * 100)
    with pytest.raises(InputError, match="KenLM cannot read it"):
        Engine(plain_recipe([], [str(model)], {}))
