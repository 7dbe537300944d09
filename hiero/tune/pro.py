"""Pairwise ranking optimisation (Hopkins and May 2011): logistic regression on which of two candidates is better."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from hiero.core.mert import Floats
from hiero.tune.pool import Problem

_SAMPLED, _KEPT = 500, 50  # pairs a sentence
_PULL = 100.0
_STEP = 0.3  # the share of the classifier in the new weights


def pro(problem: Problem) -> Floats:
    pool, objective, start = problem[:3]
    gains = pool.gains(objective, pool.totals(start))
    first, second = pool.offsets[:-1, None] + problem.random.integers(
        pool.sizes[:, None], size=(2, len(pool), _SAMPLED)
    )
    widest = np.argpartition(-np.abs(gains[first] - gains[second]), _KEPT, axis=1)[:, :_KEPT]
    first, second = (np.take_along_axis(rows, widest, axis=1).ravel() for rows in (first, second))
    signs = np.sign(gains[first] - gains[second]).astype(np.float32)
    differences = pool.features[first] - pool.features[second]

    def loss(weights: Floats) -> tuple[float, Floats]:
        margins, drift = signs * (differences @ weights), weights - problem.prior
        value = np.logaddexp(0, -margins).sum() + _PULL * drift @ drift / 2
        return value, _PULL * drift - (signs * expit(-margins)) @ differences

    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": 100}).x
    return start + _STEP * (found * pool.spread(start) / (pool.spread(found) or 1) - start)
