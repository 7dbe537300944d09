"""Batch k-best MIRA (Cherry and Foster 2012): passes over the pool in random order, and the mean of all the weights."""

import numpy as np

from hiero.core.mert import Floats
from hiero.tune.mira_pass import mira_pass
from hiero.tune.pool import Problem

_PASSES = 20
_LARGEST_STEP = 0.001
_MARGIN = (
    0.1  # in model score, for each point of the objective that one sentence in its place would give a whole output
)


def batch_mira(problem: Problem) -> Floats:
    pool, objective, start = problem[:3]
    weights = start.copy()
    means: list[Floats] = []
    for _ in range(_PASSES):
        gains = _MARGIN * len(pool) * pool.gains(objective, pool.totals(np.mean(means or [start], axis=0)))
        order = problem.random.permutation(len(pool))
        means.append(mira_pass(pool.features, pool.offsets, gains, order, weights, _LARGEST_STEP))
    return np.mean(means, axis=0)
