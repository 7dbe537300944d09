"""Training an aligner, and running it.

aligner = Aligner.train(Bitext.checked(source, target, source_words, target_words), Settings("ibm4"))
links, notes = aligner.align(the_same_or_another_bitext)
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align import biparser, directed, discriminative, joint
from align.bitext import LONGEST_PIECE, Bitext, Pieces, Runner
from align.discriminative import SupervisedModel
from align.gold import Gold
from align.ibm import IbmModel, IbmScorer
from align.itg import constrain_links
from align.joint import JointModel, JointScorer
from align.links import likely_links
from align.schedule import SCHEDULES, parse_schedule
from align.settings import Settings
from align.symmetrise import symmetrise
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged

_CLASSES = 50

EMPTY = "pairs have an empty side, and so no links"
CUT = f"pairs have over {LONGEST_PIECE:,} words a side, and were aligned in pieces"
NO_FERTILITY = f"pairs have over {directed.LONGEST_PAIR} words a side, and keep a simpler model's links"
NO_ITG = (
    f"pairs are too long (over {biparser.LONGEST_PAIR} words) or too tangled for ITG, and keep the base model's links"
)


class Alignment(NamedTuple):
    links: Ragged  # a row for each pair: sorted (source position, target position)
    notes: dict[str, int]  # how many pairs were treated specially, by the words that follow the number


@dataclass(frozen=True)
class Aligner:
    settings: Settings
    base: JointModel | IbmModel
    supervised: SupervisedModel | None = None
    # The training text and its scorer, so that aligning that text does not work out every word's spelling again.
    _prepared: tuple[Bitext, JointScorer] | None = field(default=None, repr=False)

    @classmethod
    def train(
        cls,
        bitext: Bitext,
        settings: Settings | None = None,
        gold: Gold | None = None,
        threads: int | None = None,
        progress: Progress = silent,
    ) -> Self:
        settings = (settings or Settings()).resolved(gold is not None)
        if settings.model in SCHEDULES:
            steps = parse_schedule(settings.schedule or SCHEDULES[settings.model])
            runner = Runner(threads, progress, 2 * len(steps))
            return cls(settings, IbmModel.train(Pieces(bitext).bitext, steps, settings.classes or _CLASSES, runner))
        runner = Runner(threads, progress, joint.TRAINING_PASSES)
        if gold is None:
            scorer = JointModel.train(Pieces(bitext).bitext, runner)
            return cls(settings, scorer.model, None, (bitext, scorer))
        examples = gold.checked(bitext)
        usable = discriminative.usable_examples(examples, settings.seed)
        scorer = JointModel.train(Pieces(bitext.including(examples.bitext)).bitext, runner)
        supervised = SupervisedModel.train(settings.model, settings.pruner or "dpdi", usable, scorer, settings.seed)
        return cls(settings, scorer.model, supervised, (bitext, scorer))

    def align(self, bitext: Bitext, threads: int | None = None, progress: Progress = silent) -> Alignment:
        pieces = Pieces(bitext)
        prepared = self._prepared
        scorer = prepared[1] if prepared and prepared[0] is bitext else self.base.scorer(pieces.bitext)
        found = list(Runner(threads, progress).map(partial(self._align_shard, scorer), pieces.bitext.shards()))
        notes = {
            EMPTY: int((bitext.source.lengths * bitext.target.lengths == 0).sum()),
            CUT: pieces.cut_pairs,
            NO_ITG: len(set(pieces.owners[np.concatenate([unconstrained for _, unconstrained in found])].tolist())),
        }
        if isinstance(self.base, IbmModel) and self.base.directions[0].distortion_model:
            notes[NO_FERTILITY] = int((bitext.longer_lengths > directed.LONGEST_PAIR).sum())
        joined = pieces.join(Ragged.concatenate([shard_links for shard_links, _ in found]))
        return Alignment(joined, {note: count for note, count in notes.items() if count})

    def _align_shard(self, scorer: JointScorer | IbmScorer, shard: Bitext) -> tuple[Ragged, NDArray[np.bool_]]:
        """The links, and which pairs should have been constrained by an ITG but are not."""
        heuristic, none = self.settings.symmetrisation or "grow-diag-final-and", np.zeros(len(shard), bool)
        if isinstance(scorer, IbmScorer):
            return symmetrise(*scorer.directions(shard), heuristic), none
        if self.supervised:
            return self.supervised.align(shard, scorer)
        soft = scorer.posteriors(shard)
        links = symmetrise(*likely_links(soft, self.settings.threshold or joint.THRESHOLD), heuristic)
        return constrain_links(shard, soft, links) if self.settings.model == "itg" else (links, none)


def align_corpus(
    source: Ragged,
    target: Ragged,
    *,
    source_words: Sequence[str] | None = None,
    target_words: Sequence[str] | None = None,
    model: str = "default",
    gold: Gold | None = None,
    threads: int | None = None,
    seed: int = 0,
    progress: Progress = silent,
    notes: dict[str, int] | None = None,
) -> Ragged:
    """Train on sentences of word ids and return their links. The words' spellings, if given, make them better.

    `notes`, if given, receives those of the `Alignment`.
    """

    def part(start: int, size: int) -> Progress:
        return lambda done, total: progress(start + size * done // (total or 1), 1000)

    bitext = Bitext.checked(source, target, source_words, target_words)
    aligner = Aligner.train(bitext, Settings(model, seed=seed), gold, threads, part(0, 750))
    alignment = aligner.align(bitext, threads, part(750, 250))
    if notes is not None:
        notes.update(alignment.notes)
    return alignment.links
