from itertools import combinations, pairwise

import numpy as np
import pytest

from hiero.core.mert import Candidates, optimise


def precision(totals):
    return totals[:, 0] / totals[:, 1]


def brute_force_value(scores, statistics, offsets):
    winners = [start + np.argmax(scores[start:end]) for start, end in pairwise(offsets) if end > start]
    return precision(statistics[winners].sum(axis=0, keepdims=True))[0]


@pytest.mark.parametrize("low, high", [(-np.inf, np.inf), (-1.0, 0.5), (0.25, np.inf)])
@pytest.mark.parametrize("spread", [2, 50])  # small integers make parallel, equal and concurrent lines
def test_line_search_equals_brute_force(spread, low, high):
    random = np.random.default_rng(spread)
    for _ in range(60):
        offsets = np.cumsum([0, 1, *random.integers(0, 9, size=4)])
        features = random.integers(-spread, spread + 1, size=(offsets[-1], 2)).astype(float)
        statistics = random.integers(1, 20, size=(offsets[-1], 2))
        scores, slopes = features.T.copy()
        crossings = {(b[0] - a[0]) / (a[1] - b[1]) for a, b in combinations(features, 2) if a[1] != b[1]}
        edges = sorted({max(low, -1000), min(high, 1000), *(step for step in crossings if low < step < high)})
        best = max(brute_force_value(scores + (a + b) / 2 * slopes, statistics, offsets) for a, b in pairwise(edges))

        step = Candidates(features, statistics, offsets).line_search(precision, scores, slopes, low, high)

        assert step.value == pytest.approx(best)
        assert low < step.size < high
        assert brute_force_value(scores + step.size * slopes, statistics, offsets) == pytest.approx(best)


def hidden_model(truth):
    """Groups in which the right candidate is the one that `truth` scores highest."""
    features = np.random.default_rng(1).normal(size=(100, 10, len(truth)))
    scores = features @ truth
    right = (scores == scores.max(axis=1, keepdims=True)).reshape(-1)
    return Candidates(features.reshape(1000, -1), np.column_stack((right, np.ones(1000))), np.arange(0, 1001, 10))


def test_optimise_recovers_hidden_weights_at_any_thread_count():
    truth = np.array([1.0, -2.0, 0.5, 0.0])
    candidates = hidden_model(truth)
    found = optimise(candidates, precision, np.ones(4), threads=1)
    assert candidates.value(precision, found) >= 0.97
    assert found / np.linalg.norm(found) == pytest.approx(truth / np.linalg.norm(truth), abs=0.05)
    assert (optimise(candidates, precision, np.ones(4), threads=3) == found).all()


def test_a_positive_weight_stays_positive():
    assert optimise(hidden_model(np.array([1.0, -2.0])), precision, [1.0, 1.0], positive=[1])[1] > 0


def test_a_feature_that_never_differs_keeps_its_weight():
    candidates = Candidates([[0, 7], [1, 7]], [[1, 1], [0, 1]], [0, 2])
    found = optimise(candidates, precision, [1.0, 0.25])
    assert found[0] < 0 and found[1] == 0.25


@pytest.mark.parametrize(
    "features, offsets", [([[1.0]], [0, 2]), ([[1.0]], [-1, 1]), ([[np.nan]], [0, 1]), ([1], [0, 1])]
)
def test_unsound_candidates_are_refused(features, offsets):
    with pytest.raises(ValueError):
        Candidates(features, [[1.0]], offsets)
