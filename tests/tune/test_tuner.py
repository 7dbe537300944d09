import numpy as np
import pytest

from hiero.tune.bleu import sentence_statistics
from hiero.tune.tuner import MOST_ROUNDS, Decoded, best_round, tune

START = {"LanguageModel": 1.0, "Errors": 0.5, "Length": -1.0}
ROLES = {"positive": ["LanguageModel"], "length": ["Length"]}


class ToyDecoder:
    """Returns the 10 best of 60 corrupted references. The scorer's reference is `stretch` times as long as ours."""

    def __init__(self, stretch=1.0):
        random = np.random.default_rng(0)
        reference = [f"w{i}" for i in range(20)]
        self.stretch, self.sentences = stretch, []
        for _ in range(60):
            lengths, wrong = random.integers(14, 29, 60), random.random((60, 28)) < random.random((60, 1)) / 2
            words = np.where(wrong, "x", reference + ["y"] * 8)
            texts = [" ".join(row[:length]) for row, length in zip(words, lengths, strict=True)]
            errors = wrong.sum(axis=1) + random.normal(size=60)
            features = np.column_stack((random.normal(size=60) - (lengths - 20) ** 2 / 8, errors, lengths))
            self.sentences.append((features, sentence_statistics(texts, [" ".join(reference)])))

    def __call__(self, weights):
        decoded = []
        for features, statistics in self.sentences:
            best = np.argsort(-features @ list(weights.values()))[:10]
            output = statistics[best[0]].copy()
            output[1] *= self.stretch
            decoded.append(Decoded(features[best], statistics[best], output))
        return decoded


def test_tuning_gains_stops_and_returns_weights_that_were_decoded():
    decoder = ToyDecoder()
    rounds = tune(decoder, START, **ROLES, threads=1)
    best = best_round(rounds)
    assert best.bleu > rounds[0].bleu + 30
    assert len(rounds) < MOST_ROUNDS
    assert best.weights["Errors"] < 0 < best.weights["LanguageModel"]
    assert tune(decoder, best.weights, **ROLES, threads=1)[0].bleu == best.bleu
    assert tune(decoder, START, **ROLES, threads=3) == rounds


def test_the_length_is_right_as_the_scorer_counts_it():
    best = best_round(tune(ToyDecoder(stretch=1.1), START, **ROLES, threads=1))
    assert best.length_ratio == pytest.approx(1, abs=0.03)
