"""Minimum risk training (Smith and Eisner 2006): maximise the objective of the expected statistics, by L-BFGS.

Each candidate gets a probability from its score, so the objective is smooth and no random choice is needed.
"""

import numpy as np
from scipy.optimize import minimize

from hiero.core.blas import one_blas_thread
from hiero.core.mert import Floats, Objective
from hiero.tune.bleu import REFERENCE_LENGTH
from hiero.tune.pool import Problem

_SHARPNESS = 4.0  # the spread of the log probabilities within a sentence
_PULL = 500.0  # of each weight towards its prior; the dev set outweighs it more, the larger it is
_ITERATIONS = 30
_STRETCHES = np.linspace(0.98, 1.02, 41)


def _rounded(objective: Objective) -> Objective:
    """The mean over slightly longer and shorter references. L-BFGS stalls at the corner of the brevity penalty."""

    def mean(totals: Floats) -> Floats:
        stretched = np.repeat(totals[:, None], len(_STRETCHES), axis=1)
        stretched[..., REFERENCE_LENGTH] *= _STRETCHES
        return objective(stretched.reshape(-1, totals.shape[1])).reshape(len(totals), -1).mean(axis=1)

    return mean


def minimum_risk(problem: Problem) -> Floats:
    pool, objective, start, prior = problem.pool, _rounded(problem.objective), problem.start, problem.prior
    sharpness, pull = _SHARPNESS / (pool.spread(start) or 1), _PULL / len(pool)
    sizes = np.sqrt(np.bincount(pool.features.indices, pool.features.data**2, len(start)) / pool.features.shape[0])
    units = 1 / np.sqrt((sharpness * sizes) ** 2 + pull)  # in which every weight matters about as much

    def loss(step: Floats) -> tuple[float, Floats]:
        weights = start + step * units
        scores = sharpness * pool.scores(weights)
        shares = np.exp(scores - np.maximum.reduceat(scores, pool.offsets[:-1]).repeat(pool.sizes))
        shares /= pool.sums(shares)
        totals = np.einsum("n,ns->s", shares, pool.statistics)
        gains = pool.gains(objective, totals)
        slopes = (sharpness * shares * (gains - pool.sums(shares * gains))).astype(np.float32) @ pool.features
        drift = weights - prior
        value = pull * drift @ drift / 2 - objective(totals[None])[0]
        return value, (pull * drift - slopes) * units

    with one_blas_thread():
        found = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options={"maxfun": _ITERATIONS})
    return start + found.x * units
