"""One direction of the IBM models and the HMM: its parameters, and one step of EM.

The two last source ids are a word that training did not see and the empty word. The last target id is unseen too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext, Runner
from align.directed import LONGEST_PAIR, MOST_FERTILITIES, Expected, expect
from align.jumps import JumpTable, estimate_jumps, initial_jumps, smoothed
from align.lexicon import meetings
from align.links import field, row_numbers
from align.table import PairTable, Tally
from hiero.core.ragged import Ragged

POSITIONS_SHAPE = LONGEST_PAIR, LONGEST_PAIR, LONGEST_PAIR + 1
_SMOOTHING = 10.0  # counts that each source word spreads evenly over the target vocabulary (Moore 2004)
_HMM_NULL_RATE = 0.3
_FERTILITY_NULL_RATE = 0.08  # fixed, as EM would give the empty word, which pays no distortion, ever more
_LEAST_COUNT = 0.005
_BEAM = 0.001
_MARGIN = 5.0

Floats = NDArray[np.float32]


class Tables(NamedTuple):
    """A model's parameters as the kernel wants them."""

    smoothing: float
    inverse_totals: Floats
    jumps: JumpTable | None
    log_fertilities: Floats
    log_distortions: Floats
    distortion_totals: Floats
    hmm_null_rate: float
    fertility_null_rate: float


def distortion_shape(model: int, classes: int) -> tuple[int, int, int]:
    """Model 3: target length, source position, target position. Others: see distortion.pxd."""
    return (LONGEST_PAIR,) * 3 if model == 3 else (classes + 1, classes, 2 * LONGEST_PAIR + 1)


def _up_to_length(extra: int) -> NDArray[np.bool_]:
    """For each sentence length, which positions exist."""
    return (np.arange(LONGEST_PAIR + extra) <= np.arange(LONGEST_PAIR)[:, None] + extra)[:, None]


def _estimate_distortions(model: int, counts: NDArray[np.float64]) -> Floats:
    if model == 3:
        even = smoothed(np.zeros_like(counts), _up_to_length(0), 1)
        return (0.8 * smoothed(counts, _up_to_length(0), 1) + 0.2 * even).astype(np.float32)
    steps = np.arange(-LONGEST_PAIR, LONGEST_PAIR + 1)
    near = 1 / (1 + np.abs(steps - 1.0))
    estimates = []
    for seen, prior in (counts[:-1], near), (counts[-1:], near * (steps > 0)):  # first words, then the others
        overall = smoothed(seen.sum((0, 1)), prior, 100)
        by_target_class = smoothed(seen.sum(0), overall, 50)
        estimates.append(0.8 * smoothed(seen, by_target_class, 50) + 0.2 * prior / prior.sum())
    return np.concatenate(estimates).astype(np.float32)


@dataclass(frozen=True)
class DirectedModel:
    table: PairTable
    classes: int
    source_classes: NDArray[np.int32]  # the empty word is alone in class 0
    target_classes: NDArray[np.int32]
    positions: Floats | None = None  # Model 2: by source length, target position and source position
    jumps: Floats | None = None  # the HMM
    fertilities: Floats | None = None
    distortions: Floats | None = None
    distortion_model: int = 0  # 3, 4 or 5

    @classmethod
    def start(
        cls, bitext: Bitext, source_classes: NDArray[np.int32], target_classes: NDArray[np.int32], runner: Runner
    ) -> Self:
        """The first step of Model 1, from uniform probabilities."""
        lengths = bitext.source.lengths
        entries = meetings(
            bitext.source, bitext.target, (lengths > 1) / lengths, np.zeros(len(target_classes)), False, runner
        )
        table = PairTable(*entries, len(source_classes), len(target_classes))
        return cls(table, int(max(source_classes.max(), target_classes.max())) + 1, source_classes, target_classes)

    def tables(self, longest: int) -> Tables:
        def logs(probabilities: Floats | None) -> Floats:
            return np.zeros(0, np.float32) if probabilities is None else np.log(probabilities.ravel().clip(1e-30))

        return Tables(
            _SMOOTHING / len(self.target_classes),
            1 / (self.table.source_totals + np.float32(_SMOOTHING)),
            None if self.jumps is None else JumpTable.spread(self.jumps, longest),
            logs(self.fertilities),
            logs(self.distortions),
            np.zeros(0, np.float32) if self.distortions is None else self.distortions.cumsum(-1).ravel(),
            _HMM_NULL_RATE,
            _FERTILITY_NULL_RATE,
        )

    def expect(self, shard: Bitext, tables: Tables, counted: int = 0, best: bool = False) -> Expected:
        counts = np.zeros(distortion_shape(counted, self.classes) if counted else 0, np.float32).ravel()
        return expect(shard, self, tables, counted, counts, best=best, least=_LEAST_COUNT, beam=_BEAM, margin=_MARGIN)

    def improved(self, stage: str, shards: Sequence[Bitext], runner: Runner) -> Self:
        """One step of EM for a model. Its first step takes the expected counts from the model before it."""
        counted = int(stage) if stage in "345" else 0
        model = self
        if stage == "hmm" and self.jumps is None:
            model = replace(self, jumps=initial_jumps(self.classes, 1), positions=None)
        tables = model.tables(max(shard.longest for shard in shards))
        tally = Tally()
        positions = np.zeros(POSITIONS_SHAPE)
        jumps = np.zeros(initial_jumps(self.classes, 1).shape)
        fertilities = np.zeros((len(self.source_classes), MOST_FERTILITIES))
        distortions = np.zeros(distortion_shape(counted, self.classes))
        found = runner.map(lambda shard: model.expect(shard, tables, counted), shards)
        for shard, expected in zip(shards, found, strict=True):
            tally.add_links(shard.source, shard.target, expected.soft)
            if stage == "2":
                _count_positions(shard, expected.soft, positions)
            elif stage == "hmm":
                jumps += np.reshape(expected.jumps, jumps.shape)  # type: ignore[arg-type]
            elif counted:
                np.add.at(fertilities.ravel(), expected.fertility_cells, expected.fertility_counts.astype(float))
                distortions += expected.distortions.reshape(distortions.shape)
        model = replace(model, table=PairTable(*tally.entries(), len(self.source_classes), len(self.target_classes)))
        if stage == "2":
            return replace(model, positions=smoothed(positions, _up_to_length(1), 20).astype(np.float32))
        if stage == "hmm":
            return replace(model, jumps=estimate_jumps(jumps))
        if not counted:
            return model
        overall = smoothed(fertilities.sum(0), 0.3 ** np.abs(np.arange(MOST_FERTILITIES) - 1.0), 10)
        return replace(
            model,
            fertilities=smoothed(fertilities, overall, 16).astype(np.float32),
            distortions=_estimate_distortions(counted, distortions),
            distortion_model=counted,
        )


def _count_positions(shard: Bitext, soft: Ragged, counts: NDArray[np.float64]) -> None:
    pairs, lengths = row_numbers(soft), shard.source.lengths - 1
    fits = (np.maximum(lengths, shard.target.lengths) <= LONGEST_PAIR)[pairs]
    cells = lengths[pairs][fits] - 1, field(soft, "target")[fits], field(soft, "source")[fits]
    np.add.at(counts.ravel(), np.ravel_multi_index(cells, counts.shape), field(soft, "forward")[fits].astype(float))
