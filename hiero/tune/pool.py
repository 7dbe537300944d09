"""The n-best lists of all rounds of tuning, merged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hiero.core.envelope import envelopes
from hiero.core.mert import Candidates, Floats, Objective
from hiero.core.ragged import offsets_of

_GRADIENT_STEP = 0.004  # of each total: wide enough to round off the corner of the brevity penalty


class Decoded(NamedTuple):
    """One dev sentence in one round."""

    features: NDArray[np.floating] | sparse.csr_array  # a row for each translation, best first
    statistics: NDArray[Any]  # of each translation, on the decoder's words
    output_statistics: NDArray[Any]  # of the best one, as the user will score it


@dataclass(frozen=True, eq=False)
class Pool:
    """A row for each distinct candidate, grouped by sentence.

    Features are kept as differences from the sentence's `anchors` row. Only differences decide, and most of them are 0.
    """

    features: sparse.csr_array
    statistics: NDArray[np.float32]
    offsets: NDArray[np.int64]
    anchors: sparse.csr_array

    @classmethod
    def of(cls, decoded: Sequence[Decoded], earlier: Self | None = None) -> Self:
        lists = [item.features for item in decoded]
        rows = sparse.vstack(lists, "csr") if sparse.issparse(lists[0]) else sparse.csr_array(np.vstack(lists))
        sizes = [len(item.statistics) for item in decoded]
        anchors = earlier.anchors if earlier else rows[offsets_of(sizes)[:-1]]
        sentences = np.repeat(np.arange(len(decoded)), sizes)
        features = (rows - anchors[sentences]).astype(np.float32)
        statistics = np.vstack([item.statistics for item in decoded], dtype=np.float32)
        if earlier:
            features = sparse.vstack((earlier.features, features), "csr")
            statistics = np.vstack((earlier.statistics, statistics))
            sentences = np.concatenate((earlier.sentences, sentences))
        random = np.random.default_rng(0)
        keys = features @ random.random(features.shape[1]) + (statistics * random.random(statistics.shape[1])).sum(
            axis=1
        )
        kept = np.sort(np.unique(sentences + 1j * keys, return_index=True)[1])
        kept = kept[np.argsort(sentences[kept], kind="stable")]
        return cls(features[kept], statistics[kept], offsets_of(np.bincount(sentences[kept])), anchors)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def sentences(self) -> NDArray[np.int64]:
        """Of each row."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def select(self, sentences: NDArray[np.int64]) -> Self:
        offsets = offsets_of(self.sizes[sentences])
        rows = np.repeat(self.offsets[sentences] - offsets[:-1], self.sizes[sentences]) + np.arange(offsets[-1])
        return type(self)(self.features[rows], self.statistics[rows], offsets, self.anchors[sentences])

    def sums(self, values: NDArray[Any]) -> NDArray[Any]:
        """For each row, the sum of `values` over its sentence."""
        return np.add.reduceat(values, self.offsets[:-1]).repeat(self.sizes)

    def scores(self, weights: Floats) -> Floats:
        return (self.features @ weights.astype(np.float32)).astype(np.float64)

    def centred_scores(self, weights: Floats) -> Floats:
        scores = self.scores(weights)
        return scores - self.sums(scores) / self.sizes.repeat(self.sizes)

    def spread(self, weights: Floats) -> float:
        """The standard deviation of the scores within a sentence."""
        return float(self.centred_scores(weights).std())

    def totals(self, weights: Floats) -> Floats:
        """The summed statistics of each sentence's best-scoring candidate."""
        scores = self.scores(weights)
        return self.statistics[envelopes(scores, np.zeros_like(scores), self.offsets)[0]].sum(axis=0, dtype=np.float64)

    def value(self, objective: Objective, weights: Floats) -> float:
        return float(objective(self.totals(weights)[None])[0])

    def gains(self, objective: Objective, totals: Floats) -> Floats:
        """What each candidate would add to the objective of an output with these totals, to first order.

        This is the sentence score for tuners that need one. Unlike smoothed sentence BLEU, it favours no short output.
        """
        steps = _GRADIENT_STEP * totals + 1e-3
        slopes = (objective(totals + np.diag(steps)) - objective(totals - np.diag(steps))) / (2 * steps)
        return np.einsum("ns,s->n", self.statistics, slopes)

    def along(self, directions: Floats) -> Candidates:
        """For MERT: the candidates, with their score under each row of `directions` as a feature."""
        return Candidates(self.features @ directions.T.astype(np.float32), self.statistics, self.offsets)


class Problem(NamedTuple):
    """What an optimiser is given. It returns better weights, at any scale."""

    pool: Pool
    objective: Objective
    start: Floats  # the weights to improve on
    prior: Floats  # the weights before tuning, to fall back on where the pool says little
    positive: list[int]
    random: np.random.Generator
    threads: int | None
