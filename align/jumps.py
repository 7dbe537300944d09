"""The HMM's jump distributions, one for each context: a class of the word left and a class of the word that jumps."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

REACH = 16  # as in hmm.pxd: longer jumps are counted together
BUCKETS = 2 * REACH + 1
_TAIL_DECAY = 0.93
_SMOOTHING = 50.0
_INITIAL_SHARE = 0.1


def smoothed(counts: NDArray[Any], prior: NDArray[Any], strength: float = _SMOOTHING) -> NDArray[np.float64]:
    """Distributions over the last axis, after adding `strength` counts that are spread like `prior`."""
    total = counts + strength * prior / prior.sum(-1, keepdims=True)
    return total / total.sum(-1, keepdims=True)


def initial_jumps(position_classes: int, word_classes: int) -> NDArray[np.float32]:
    """Probabilities by position class, word class and jump that favour a step to the right."""
    weights = 1 / (1 + np.abs(np.arange(-REACH, REACH + 1) - 1.0)) ** 1.3
    weights[[0, -1]] /= 1 - _TAIL_DECAY
    return np.tile(weights / weights.sum(), (position_classes, word_classes, 1)).astype(np.float32)


def estimate_jumps(counts: NDArray[np.float64]) -> NDArray[np.float32]:
    """Probabilities from counts. A rare context leans on what its two classes do apart."""
    overall = smoothed(counts.sum((0, 1)), initial_jumps(1, 1))
    by_position = smoothed(counts.sum(1, keepdims=True), overall)
    by_word = smoothed(counts.sum(0, keepdims=True), overall)
    learnt = smoothed(counts, by_position * by_word / overall)
    return ((1 - _INITIAL_SHARE) * learnt + _INITIAL_SHARE * initial_jumps(1, 1)).astype(np.float32)


@dataclass(frozen=True)
class JumpTable:
    """The probabilities spread out for the kernel: a weight for each jump up to `longest`, and running totals."""

    weights: NDArray[np.float32]
    totals: NDArray[np.float32]
    contexts: int
    longest: int

    @classmethod
    def spread(cls, probabilities: NDArray[np.float32], longest_sentence: int) -> Self:
        longest = longest_sentence + 4  # the kernel reads whole vectors
        jumps = np.arange(-longest, longest + 1)
        beyond = np.abs(jumps) - REACH
        share = np.where(beyond < 0, 1, (1 - _TAIL_DECAY) * np.maximum(_TAIL_DECAY ** np.maximum(beyond, 0), 0.02))
        rows = probabilities.reshape(-1, BUCKETS)
        weights = np.maximum(rows[:, jumps.clip(-REACH, REACH) + REACH] * share, 1e-5).astype(np.float32)
        return cls(weights.ravel(), weights.cumsum(1).ravel(), len(rows), longest)

    def empty_counts(self) -> NDArray[np.float32]:
        return np.zeros(self.contexts * BUCKETS, np.float32)
