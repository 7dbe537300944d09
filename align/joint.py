"""The default model: Model 1 with a diagonal prior and then an HMM, with the two directions trained to agree.

A link counts by the product of its probabilities in the two directions (Liang, Taskar and Klein 2006), so one table of
counts serves both. It holds only word pairs that were likely somewhere; others lean on spelling and on a prior.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from align.agreement import expect
from align.bitext import Bitext, Runner, recoded
from align.forms import CLASSES, Forms
from align.jumps import JumpTable, estimate_jumps, initial_jumps
from align.lexicon import Entries, meetings
from align.table import PairTable, Tally
from hiero.core.ragged import Ragged, offsets_of

MODEL1_PASSES, HMM_PASSES = 1, 2
TRAINING_PASSES = 1 + MODEL1_PASSES + HMM_PASSES
THRESHOLD = 0.3  # the probability that makes a link in one direction

_DISCOUNT = 0.15
_LIKENESS = 2.0
_TENSION = 2.0
_LEAST_COUNT = 0.01
_LEAST_POSTERIOR = 0.02
_MOST_FOR_PARTS = 3.0  # parts are for rare words, so frequent word pairs should not outvote them

Description = tuple[NDArray[Any], Ragged]


def _describe(forms: tuple[Forms, Forms], bitext: Bitext) -> tuple[Description, Description]:
    spellings: dict[str, int] = {}
    return forms[0].describe(bitext.source_words, spellings), forms[1].describe(bitext.target_words, spellings)


def _parts_by_form(forms: Forms, described: Description) -> Ragged:
    records, parts = described
    word_of_form = np.full(len(forms), len(parts))
    word_of_form[records["form"]] = np.arange(len(records))
    return Ragged(parts.values, offsets_of(np.append(parts.lengths, 0))).select(word_of_form)


@dataclass(frozen=True)
class JointModel:
    forms: tuple[Forms, Forms]
    table: PairTable
    part_table: PairTable
    jumps: NDArray[np.float32]  # for the source's words and the target's: by two classes and the jump

    @classmethod
    def train(cls, bitext: Bitext, runner: Runner) -> "JointScorer":
        """The trained model, ready for its own training text."""
        forms = Forms.count(bitext.source, bitext.source_words), Forms.count(bitext.target, bitext.target_words)
        described = _describe(forms, bitext)
        source_forms, target_forms = (np.ascontiguousarray(records["form"]) for records, _ in described)
        parts = list(map(_parts_by_form, forms, described))
        shards, jumps = bitext.shards(), np.stack([initial_jumps(CLASSES, CLASSES)] * 2)

        def maximise(entries: Entries) -> JointScorer:
            return JointScorer(cls._from_counts(forms, entries, parts, jumps), bitext, described)

        weights = 1 / np.maximum(bitext.target.lengths, 1)
        coded = recoded(bitext.source, source_forms), recoded(bitext.target, target_forms)
        scorer = maximise(meetings(*coded, weights, forms[1].chances, True, runner))
        del coded
        for use_jumps in [False] * MODEL1_PASSES + [True] * HMM_PASSES:
            tally, jump_counts = Tally(), np.zeros(jumps.shape)
            found = runner.map(scorer.expect_hmm if use_jumps else scorer.expect_model1, shards)
            for shard, (soft, *jumped) in zip(shards, found, strict=True):
                tally.add_links(recoded(shard.source, source_forms), recoded(shard.target, target_forms), soft)
                if use_jumps:
                    jump_counts += np.reshape(jumped, jumps.shape)
            jumps = np.stack([estimate_jumps(counts) for counts in jump_counts])
            scorer = maximise(tally.entries())
        return scorer

    @classmethod
    def _from_counts(
        cls, forms: tuple[Forms, Forms], entries: Entries, parts: list[Ragged], jumps: NDArray[np.float32]
    ) -> Self:
        tally = Tally()
        tally.add_parts(entries[0], entries[1], np.minimum(entries[2], _MOST_FOR_PARTS), *parts)
        part_table = PairTable(*tally.entries(), len(forms[0].part_ids), len(forms[1].part_ids))
        return cls(forms, PairTable(*entries, len(forms[0]), len(forms[1])), part_table, jumps)

    def scorer(self, bitext: Bitext) -> "JointScorer":
        return JointScorer(self, bitext, _describe(self.forms, bitext))


class JointScorer:
    """A joint model, ready for the words and the lengths of one bitext. Its methods take shards of that bitext."""

    def __init__(self, model: JointModel, bitext: Bitext, described: tuple[Description, Description]) -> None:
        self.model = model
        table, part_table = model.table, model.part_table
        self.sides = (
            model.forms[0].side(described[0], table.source_totals, part_table.source_totals),
            model.forms[1].side(described[1], table.target_totals, part_table.target_totals),
        )
        self._jumps = [JumpTable.spread(jumps, bitext.longest) for jumps in model.jumps]

    def _expect(self, shard: Bitext, jumps: list[JumpTable] | None, tension: float, agreed: bool) -> tuple[Any, ...]:
        return expect(
            shard,
            *self.sides,
            self.model.table,
            self.model.part_table,
            jumps,
            discount=_DISCOUNT,
            likeness=_LIKENESS,
            tension=tension,
            least=_LEAST_COUNT if agreed else _LEAST_POSTERIOR,
            agreed=agreed,
        )

    def expect_model1(self, shard: Bitext) -> tuple[Any, ...]:
        return self._expect(shard, None, _TENSION, True)

    def expect_hmm(self, shard: Bitext) -> tuple[Any, ...]:
        return self._expect(shard, self._jumps, 0, True)

    def posteriors(self, shard: Bitext) -> Ragged:
        return self._expect(shard, self._jumps, 0, False)[0]

    def lexical_posteriors(self, shard: Bitext) -> Ragged:
        """Soft links under plain Model 1, which knows nothing of word order."""
        return self._expect(shard, None, 0, False)[0]
