"""The chance that the reference holds an n-gram, by logistic regression for each length.

Every n-gram of every system is an example, so a few hundred sentences are enough to learn whom to trust. Tuning the
same weights for BLEU would have just those sentences as examples, and would fit their noise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hiero.combine.evidence import Array, Evidence
from hiero.combine.ngrams import ORDER

FEATURES = 30 + 2  # of the evidence and of the n-gram's two parts; each system has one more

_UNANIMOUS = (0.85, 0.7, 0.6, 0.5)  # the chance before tuning, by length, of an n-gram that every system has
_DISTRUST = 1.5  # a lone vote is worth less than its share
_PULL = 5.0  # of the weights towards 0
_BIAS_PULL = 4.0
_BIASED_ORDERS = 2
_NEWTON_STEPS = 6
_LARGEST_LOGIT = 20


def _chance(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)))


def _regress(features: Array, offsets: Array, labels: Array) -> Array:
    """Newton's method, halving any step that raises the loss."""

    def loss(weights: Array) -> float:
        logits = offsets + weights @ features
        return float((np.logaddexp(0, logits) - labels * logits).sum() + _PULL * weights @ weights / 2)

    weights = np.zeros(len(features), np.float32)
    for _ in range(_NEWTON_STEPS):
        chances, before = _chance(offsets + weights @ features), loss(weights)
        curvature = (features * (chances * (1 - chances))) @ features.T + _PULL * np.eye(len(weights))
        step = np.linalg.solve(curvature, features @ (labels - chances) - _PULL * weights).astype(np.float32)
        weights = next((moved for size in range(8) if loss(moved := weights + step / 2**size) < before), weights)
    return weights


def _inputs(evidence: Evidence, features: Array, chances: Array, order: int) -> tuple[Array, Array]:
    """The features and the untuned logits of the n-grams of one length, given the chances of the shorter ones."""
    rows = evidence.by_order[order]
    left, right = np.log(chances[evidence.prefix[rows]]), np.log(chances[evidence.suffix[rows]])
    untuned = _UNANIMOUS[order] * evidence.share[rows] ** _DISTRUST
    return np.vstack((left + right, np.minimum(left, right), features[:, rows])), np.log(untuned / (1 - untuned))


@dataclass(frozen=True)
class Confidence:
    weights: Array  # a row for each length
    keys: Array  # sorted: the n-grams that tuning met in more than one sentence
    mass: Array  # of each, as in Evidence
    bias: Array  # what its logit gains, because references have it more or less often than its votes suggest
    kinship: Array  # as in Evidence
    sentences: int

    @classmethod
    def untuned(cls, systems: int) -> Self:
        weights, nothing = np.zeros((ORDER, FEATURES + systems), np.float32), np.zeros(1, np.float32)
        return cls(weights, np.zeros(1, np.uint64), nothing, nothing, np.zeros((systems, systems), np.float32), 0)

    def _of_kinds(self, evidence: Evidence, values: Array) -> Array:
        places = self.keys.searchsorted(evidence.keys).clip(max=len(self.keys) - 1)
        return values[places] * (self.keys[places] == evidence.keys)

    def features(self, evidence: Evidence) -> Array:
        return evidence.features(self._of_kinds(evidence, self.mass), self.sentences, self.kinship)

    def chances(self, evidence: Evidence, features: Array) -> Array:
        chances, bias = np.ones(len(evidence.word), np.float32), self._of_kinds(evidence, self.bias)
        for order, rows in enumerate(evidence.by_order):
            inputs, logits = _inputs(evidence, features, chances, order)
            chances[rows] = _chance(logits + self.weights[order] @ inputs + bias[evidence.kind[rows]])
        return chances

    @classmethod
    def fit(cls, evidence: Evidence, features: Array, held: Array, used: Array) -> Self:
        """Learn from the sentences that are `used`. `held` tells which entries their references hold."""
        chances, kinds = np.ones(len(held), np.float32), len(evidence.keys)
        weights, errors, variances = [], np.zeros(kinds), np.zeros(kinds)
        for order, rows in enumerate(evidence.by_order):
            inputs, logits = _inputs(evidence, features, chances, order)
            seen = used[evidence.sentence[rows]]
            weights.append(_regress(inputs[:, seen], logits[seen], held[rows[seen]].astype(np.float32)))
            chances[rows] = _chance(logits + weights[-1] @ inputs)
            if order < _BIASED_ORDERS:
                rows = rows[seen]
                errors += np.bincount(evidence.kind[rows], held[rows] - chances[rows], kinds)
                variances += np.bincount(evidence.kind[rows], chances[rows] * (1 - chances[rows]), kinds)
        kept = np.bincount(evidence.kind, evidence.is_first) > 1
        kept[0] = True
        mass, bias = (values[kept].astype(np.float32) for values in (evidence.mass, errors / (variances + _BIAS_PULL)))
        return cls(np.array(weights), evidence.keys[kept], mass, bias, evidence.kinship(), len(used))
