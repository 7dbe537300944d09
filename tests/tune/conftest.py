import numpy as np
import pytest

from hiero.tune.metrics import METRICS
from hiero.tune.pool import Decoded


class ToyDecoder:
    """Returns the 10 best of 60 corrupted references. The scorer's reference is `stretch` times as long as ours."""

    def __init__(self, stretch=1.0, objective="bleu"):
        random = np.random.default_rng(0)
        reference = [f"w{i}" for i in range(20)]
        self.stretch, self.sentences = stretch, []
        for _ in range(60):
            lengths, wrong = random.integers(14, 29, 60), random.random((60, 28)) < random.random((60, 1)) / 2
            words = np.where(wrong, "x", reference + ["y"] * 8)
            texts = [" ".join(row[:length]) for row, length in zip(words, lengths, strict=True)]
            errors = wrong.sum(axis=1) + random.normal(size=60)
            features = np.column_stack((random.normal(size=60) - (lengths - 20) ** 2 / 8, errors, lengths))
            self.sentences.append((features, METRICS[objective].statistics(texts, [" ".join(reference)])))

    def __call__(self, weights):
        decoded = []
        for features, statistics in self.sentences:
            best = np.argsort(-features @ list(weights.values()))[:10]
            output = statistics[best[0]].copy()
            output[1] *= self.stretch
            decoded.append(Decoded(features[best], statistics[best], output))
        return decoded


@pytest.fixture
def toy_decoder():
    return ToyDecoder
