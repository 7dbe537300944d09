"""Minimum error rate training (Och 2003) for any linear model that picks one candidate from each group.

    candidates = Candidates(features, statistics, offsets)     # a row for each candidate; groups as in Ragged
    weights = optimise(candidates, objective, start)

The objective is given the statistics of the winners, summed over the groups, and is maximised. It scores many such
sums at once, one a row: `lambda totals: totals[:, 0] / totals[:, 1]`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.core.envelope import envelopes, project
from hiero.core.parallel import ordered_map

Floats = NDArray[np.float64]
Objective = Callable[[Floats], Floats]

_LONGEST_STEP = 1e3  # between unit vectors; further out, lines cross only because of rounding
_NARROWEST_INTERVAL = 1e-9
_SMALLEST_GAIN = 5e-4  # of a sweep over all directions, as a share of the objective
_MOST_SWEEPS = 20


class Step(NamedTuple):
    size: float
    value: float


class Candidates:
    def __init__(self, features: ArrayLike, statistics: ArrayLike, offsets: ArrayLike) -> None:
        self.columns = np.ascontiguousarray(np.asarray(features, np.float32).T)
        self.statistics = np.asarray(statistics, np.float64)
        self.offsets = np.unique(np.asarray(offsets, np.int64))  # without the empty groups
        if self.columns.ndim != 2 or self.statistics.ndim != 2 or self.columns.shape[1] != len(self.statistics):
            raise ValueError("features and statistics must be matrices with one row for each candidate")
        if len(self.offsets) < 2 or self.offsets[0] != 0 or self.offsets[-1] != len(self.statistics):
            raise ValueError("offsets must rise from 0 to the number of candidates, and there must be some")
        if not np.isfinite(self.columns).all():
            raise ValueError("features must be finite")

    def scores(self, weights: ArrayLike) -> Floats:
        vector = np.ascontiguousarray(weights, np.float64)
        if not (np.abs(vector) < 1e100).all():
            raise ValueError("weights must be finite")
        return project(self.columns, vector)

    def winners(self, weights: ArrayLike) -> NDArray[np.int64]:
        """The first of the best-scoring candidates of each group."""
        scores = self.scores(weights)
        return envelopes(scores, np.zeros_like(scores), self.offsets)[0]

    def value(self, objective: Objective, weights: ArrayLike) -> float:
        return float(objective(self.statistics[self.winners(weights)].sum(axis=0, keepdims=True))[0])

    def covariance(self) -> Floats:
        """Of the features within a group. What a whole group shares decides nothing."""
        sizes = np.diff(self.offsets)
        means = np.add.reduceat(self.columns, self.offsets[:-1], axis=1, dtype=np.float64) / sizes
        centred = self.columns - means.astype(np.float32).repeat(sizes, axis=1)
        return np.einsum("in,jn->ij", centred, centred).astype(np.float64) / centred.shape[1]

    def line_search(
        self, objective: Objective, scores: Floats, slopes: Floats, low: float = -np.inf, high: float = np.inf
    ) -> Step:
        """The best step between `low` and `high`, exactly, when a step of t makes the scores `scores + t * slopes`.

        The objective is constant between the steps where a winner changes. The result lies well inside the best such
        interval, and of equally good ones it takes the nearest.
        """
        if not len(scores) == len(slopes) == len(self.statistics):
            raise ValueError("each candidate needs a score and a slope")
        winners, starts = envelopes(scores, slopes, self.offsets)
        changes = np.flatnonzero((starts > low) & (starts < high))
        changes = changes[np.argsort(starts[changes])]
        winning_at_low = (starts <= low) & ((np.append(starts[1:], -np.inf) > low) | np.roll(starts == -np.inf, -1))
        totals = np.empty((len(changes) + 1, self.statistics.shape[1]))
        totals[0] = self.statistics[winners[winning_at_low]].sum(axis=0)
        totals[1:] = self.statistics.take(winners[changes], axis=0) - self.statistics.take(winners[changes - 1], axis=0)
        edges = np.concatenate(([low], starts[changes], [high]))
        values = np.where(np.diff(edges) > _NARROWEST_INTERVAL, objective(totals.cumsum(axis=0)), -np.inf)
        best = np.flatnonzero(values == values.max())
        left, right = edges[best], edges[best + 1]
        margin = np.minimum((right - left) / 2, 0.1)
        steps = np.clip(0.0, left + margin, right - margin)
        return Step(float(steps[np.abs(steps).argmin()]), float(values[best[0]]))


def _step_limits(weights: Floats, direction: Floats, positive: Sequence[int]) -> tuple[float, float]:
    """The steps that leave each positive weight at least a tenth of its size."""
    limits = [-0.9 * weights[feature] / direction[feature] for feature in positive if direction[feature]]
    low = max([-_LONGEST_STEP, *(limit for limit in limits if limit < 0)])
    return low, min([_LONGEST_STEP, *(limit for limit in limits if limit > 0)])


class _Directions:
    """Directions whose unit step changes the scores about as much as `weights` spread them.

    Features such as the two lexical weights rise and fall together, so the objective has narrow ridges that a search
    along the axes cannot follow. Random directions are therefore drawn where the features are uncorrelated.
    """

    def __init__(self, covariance: Floats, weights: Floats) -> None:
        spreads = np.sqrt(np.diag(covariance))
        varies = spreads > 1e-4
        size = abs(float(weights @ covariance @ weights)) ** 0.5 or 1.0
        self.axes = size * np.eye(len(weights))[varies] / spreads[varies, None]
        variances, rotation = np.linalg.eigh(self.axes @ covariance @ self.axes.T / size**2)
        # Where features add up to a constant, nothing holds their weights back, so do not move that way at all.
        stretch = (variances > 1e-4) / np.sqrt(np.abs(variances) + 0.01)
        self.whitened = (rotation * stretch) @ rotation.T @ self.axes

    def random(self, random: np.random.Generator, count: int) -> Floats:
        return random.normal(size=(count, len(self.axes))) @ self.whitened / np.sqrt(len(self.axes) or 1)


def move_along(
    candidates: Candidates, objective: Objective, start: Floats, directions: Floats, positive: Sequence[int] = ()
) -> tuple[Floats, float]:
    """Take the best step along each direction in turn. Returns the weights and their value."""
    weights, value, scores = start, candidates.value(objective, start), candidates.scores(start)
    for direction in directions:
        slopes = candidates.scores(direction)
        step = candidates.line_search(objective, scores, slopes, *_step_limits(weights, direction, positive))
        if step.value > value:
            weights, value = weights + step.size * direction, step.value
            scores += step.size * slopes
    return weights, value


def optimise(
    candidates: Candidates,
    objective: Objective,
    start: ArrayLike,
    *,
    restarts: int = 4,
    positive: Sequence[int] = (),
    seed: int = 0,
    threads: int | None = None,
) -> Floats:
    """The best weights found from `start` and from random points round it. They are never worse than `start`.

    Each search sweeps over the axes and as many random directions, until a sweep gains next to nothing. The weights
    listed in `positive` must start above 0, and stay there. A feature that never tells two candidates apart keeps
    its weight.
    """
    first = np.array(start, np.float64)
    if (first[list(positive)] <= 0).any():
        raise ValueError("a weight that is to stay positive must start positive")
    directions = _Directions(candidates.covariance(), first)

    def search(restart: int) -> tuple[Floats, float]:
        random = np.random.default_rng([seed, restart])
        weights = first + directions.random(random, 1)[0] * (0.5 if restart else 0)
        weights[list(positive)] = first[list(positive)]
        value = candidates.value(objective, weights)
        for _ in range(_MOST_SWEEPS):
            before, sweep = value, np.concatenate((directions.axes, directions.random(random, len(directions.axes))))
            weights, value = move_along(candidates, objective, weights, random.permutation(sweep), positive)
            if value - before <= _SMALLEST_GAIN * abs(value):
                break
        return weights, value

    return max(ordered_map(search, range(1 + restarts), threads), key=lambda found: found[1])[0]
