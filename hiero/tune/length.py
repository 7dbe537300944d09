"""Getting the output's length right. Left alone, BLEU and TER settle for dropping words, and chrF for adding some."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hiero.core.mert import Floats, Objective
from hiero.tune.bleu import LENGTH, REFERENCE_LENGTH
from hiero.tune.metrics import Metric
from hiero.tune.pool import Decoded, Pool

AIM = 1.0  # of the references' length
_COST = 0.1  # points, for output that is 1% too long or short; it grows with the square up to 3%, then evenly
_SAMPLE_ERROR = 0.04  # about how far a sample's length ratio may be from the whole set's
_TRUSTED_ERROR = 0.025  # a smaller change of length would be lost in a sample's noise
_LONGEST_STEP = 1.5
_MOST_PROBES = 4


def length_ratio(totals: Floats) -> float:
    return float(max(totals[LENGTH], 1) / max(totals[REFERENCE_LENGTH], 1))


def output_totals(decoded: Sequence[Decoded]) -> Floats:
    return np.sum([item.output_statistics for item in decoded], axis=0, dtype=np.float64)


def _error(decoded: Sequence[Decoded]) -> float:
    return math.log(length_ratio(output_totals(decoded)) / AIM)


def objective_with_length(metric: Metric, stretch: float = 1.0) -> Objective:
    """The metric less the cost of a wrong length, when references count as `stretch` times as long as they are."""

    def objective(totals: Floats) -> Floats:
        totals = totals.copy()
        totals[:, REFERENCE_LENGTH] *= stretch
        ratios = np.maximum(totals[:, LENGTH], 1) / np.maximum(totals[:, REFERENCE_LENGTH], 1)
        error = 100 * np.abs(np.log(ratios / AIM))
        return metric.sign * metric.value(totals) - _COST * (error**2 - np.maximum(error - 3, 0) ** 2)

    return objective


def fit_length(pool: Pool, objective: Objective, weights: Floats, column: int, reach: float) -> Floats:
    """The best value of one weight, among those that change the scores by no more than `reach`."""
    axis = np.eye(1, len(weights), column)[0]
    candidates, limit = pool.along(np.array([weights, axis])), reach / (pool.spread(axis) or 1)
    scores, slopes = candidates.columns.astype(np.float64)
    return weights + axis * candidates.line_search(objective, scores, slopes, -limit, limit).size


class LengthControl:
    """Sets one weight by really decoding a sample of the dev set, so that the output has the right length.

    A pool cannot do that. It holds nothing much longer or shorter than the last output, and so understates how far
    new weights move the length. `slope` is a first guess at that of the length's logarithm against the weight.
    """

    def __init__(
        self, decode_sample: Callable[[dict[str, float]], Sequence[Decoded]], sample: slice, name: str, slope: float
    ) -> None:
        self.decode_sample, self.sample, self.name, self.slope = decode_sample, sample, name, slope
        self.bias: float | None = None  # of the sample's error, against the whole dev set's
        self.knows_slope = False  # it differs fourfold between corpora, so the guess is never trusted

    def observe(self, decoded: Sequence[Decoded]) -> None:
        self.bias = _error(decoded[self.sample]) - _error(decoded)

    def corrected(self, weights: dict[str, float]) -> dict[str, float]:
        """By the secant method. Once the slope is known, a small last step is taken on trust."""
        error = _error(self.decode_sample(weights)) - (self.bias or 0)
        for _ in range(_MOST_PROBES):
            if self.knows_slope and self.bias is None and abs(error) < _SAMPLE_ERROR:
                break
            aim = error if self.knows_slope else math.copysign(max(abs(error), _TRUSTED_ERROR), error)
            step = float(np.clip(-aim / self.slope, -_LONGEST_STEP, _LONGEST_STEP))
            moved = weights | {self.name: weights[self.name] + step}
            if self.knows_slope and abs(error) < _TRUSTED_ERROR:
                return moved
            change = _error(self.decode_sample(moved)) - (self.bias or 0) - error
            if change / step / self.slope < 0.1:  # the weight has no hold on the length
                break
            self.slope, self.knows_slope = change / step, True
            if abs(error + change) < abs(error):
                weights, error = moved, error + change
        return weights
