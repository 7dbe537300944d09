"""The search on a real model, against the best translations that any decoder has found for it."""

from statistics import fmean

import pytest

from hiero.corpus.parallel import read_tokenised
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode import Decoder
from hiero.grammar import load_grammar
from hiero.lm import estimate, pack
from hiero.text.files import read_lines

SENTENCES = 60


def test_scores_match_the_best_known(shared_data):
    folder, words = shared_data / "decode" / "zh-en", Vocabulary()
    model = pack(estimate(read_tokenised(shared_data / "tokenised/pydocs-zh-en/train.tgt.xz", words), words, order=5))
    weights = {name: float(value) for name, value in map(str.split, read_lines(folder / "weights"))}
    decoder = Decoder([load_grammar(folder / "grammar.cdec.xz")], [model], weights, pop_limit=1000)
    ours = [decoder.translate(line.split()) for line in list(read_lines(folder / "input"))[:SENTENCES]]
    known = [line.split(" ||| ") for line in read_lines(folder / "best-known")][:SENTENCES]
    assert fmean(best.score for best in ours) > fmean(float(line[-1]) for line in known) - 0.05
    same = [(best.score, float(line[-1])) for best, line in zip(ours, known, strict=True) if best.text == line[1]]
    assert len(same) > 0.8 * SENTENCES
    assert fmean(score == pytest.approx(expected, abs=0.01) for score, expected in same) >= 0.9
