"""Aligning a whole corpus.

    counts, coverage = force_align(corpus, links, limits, ForcedAlignment("count"))
    grammar = Extraction(corpus, links, limits, count_model=counts)  # or index.rule_source(count_model=counts)

The decoder can force a translation too, but it weighs every rule of every source side first. With both sentences
known, a biparser needs only the few rules that fit both.
"""

from typing import Any, NamedTuple

import numpy as np

from hiero.core.parallel import ordered_map, shards
from hiero.core.pieces import GrowingArray
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.forced.aligner import USE, PairAligner
from hiero.forced.repeated import FEATURES, RepeatedRules
from hiero.forced.settings import SINGLETONS, ForcedAlignment
from hiero.grammar.aligned import sentence_starts
from hiero.grammar.count_model import CountModel
from hiero.grammar.extraction import Extraction
from hiero.grammar.limits import Limits

_SHARD_PAIRS = 200
_USUAL = ForcedAlignment()


class Coverage(NamedTuple):
    """How many pairs were aligned, and how."""

    whole: int
    partly: int  # with words left out, or with jumps that the decoder cannot make
    skipped: int  # empty, too long or too ambiguous

    def __str__(self) -> str:
        return f"{self.whole:,} pairs derived whole, {self.partly:,} in part, {self.skipped:,} skipped"


def force_align(
    corpus: ParallelCorpus,
    links: Ragged,
    limits: Limits,
    settings: ForcedAlignment = _USUAL,
    *,
    distortion_limit: int = 0,
    prune: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> tuple[CountModel, Coverage]:
    """Re-estimate the grammar that `limits` give. Glue never jumps, so only phrases need a `distortion_limit`.

    Without `prune` the search is exact, and too slow for real text. `options` are those of `Extraction`: `anchored`,
    `working_memory`, `temp_dir` and `threads`. The tables are numpy's arrays, which `Spill` can limit.
    """
    extraction = Extraction(corpus, links, limits, features=FEATURES, only_repeated=True, **options)
    rules = RepeatedRules(extraction.streams(lambda done, total: progress(done, total and 3 * total)))
    sources, targets = sentence_starts(corpus.source), sentence_starts(corpus.target)

    def align(shard: range) -> tuple[Any, list[int]]:
        aligner = PairAligner(extraction.aligned, rules, *SINGLETONS[settings.singletons], distortion_limit, prune)
        rows = slice(shard.start, shard.stop + 1)
        return aligner.align(sources[rows], targets[rows], settings.nbest)

    pieces = shards(len(corpus), _SHARD_PAIRS)
    uses, outcomes = GrowingArray(USE), np.zeros(len(Coverage._fields), int)
    for done, (used, outcome) in enumerate(ordered_map(align, pieces, extraction.threads), 1):
        uses.extend(used)
        outcomes += outcome
        progress(len(pieces) + 2 * done, 3 * len(pieces))
    return settings.applied(CountModel.estimate(uses.array)), Coverage(*outcomes.tolist())
