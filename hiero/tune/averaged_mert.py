"""MERT (Och 2003), steadied. Any one search ends on a peak that is partly chance.

So this averages searches on random halves of the dev set, and follows them only as far as their gains are real.
"""

import numpy as np
from numpy.typing import NDArray

from hiero.core.mert import Floats, optimise
from hiero.core.parallel import ordered_map
from hiero.tune.pool import Problem

MOST_FEATURES = 100
_SPLITS = 4


def _trust(seen_gain: float, unseen_gain: float) -> float:
    """How far to follow the searches, given their mean gain on their own half and on the other half.

    Chance adds to the first what it takes from the second, and in the mean of the searches there is half as much of it.
    """
    real, chance = (seen_gain + unseen_gain) / 2, max(seen_gain - unseen_gain, 0) / 4
    return real / (real + chance) if real > 0 else 0.0


def averaged_mert(problem: Problem) -> Floats:
    pool, objective, start, _, positive, random, threads = problem

    def search(job: tuple[list[NDArray[np.int64]], int]) -> tuple[Floats, list[float]]:
        (seen, unseen), seed = map(pool.select, job[0]), job[1]
        candidates = seen.along(np.eye(len(start)))
        found = optimise(candidates, objective, start, restarts=0, positive=positive, seed=seed, threads=1)
        return found, [half.value(objective, found) - half.value(objective, start) for half in (seen, unseen)]

    jobs = []
    for _ in range(_SPLITS):
        halves = np.array_split(random.permutation(len(pool)), 2) if len(pool) > 1 else [np.arange(1)] * 2
        jobs += [(order, int(random.integers(2**31))) for order in (halves, halves[::-1])]
    optima, gains = zip(*ordered_map(search, jobs, threads), strict=True)
    mean = np.mean([found / (pool.spread(found) or 1) for found in optima], axis=0) * (pool.spread(start) or 1)
    return start + _trust(*np.mean(gains, axis=0)) * (mean - start)
