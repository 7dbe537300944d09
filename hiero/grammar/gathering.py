"""Making a grammar from a rule source: for some sentences, or for the whole corpus of an index."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from hiero.core.parallel import ordered_map
from hiero.core.progress import Progress, silent
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.index import CorpusIndex
from hiero.grammar.lookup import RuleWalk
from hiero.grammar.records import RuleStream
from hiero.grammar.source import RuleSource
from hiero.grammar.symbols import Symbols

_BATCH_TOKENS = 30_000  # that the source sides of one stream start with
_NO_WORDS = ["\0"] * 20  # source sides with no word at all, as glue rules have, fit this


def fitting_rules(
    source: RuleSource, sentences: Iterable[Sequence[str]], max_span: int
) -> tuple[list[RuleStream], Symbols]:
    """The source must have target words of its own."""
    walk = RuleWalk(source, Vocabulary(), max_span)
    for words in (_NO_WORDS, *sentences):
        walk.add_sentence(words)
    return [walk.take()], walk.symbols


def all_rules(
    index: CorpusIndex, source: RuleSource, threads: int | None = None, progress: Progress = silent
) -> Iterator[RuleStream]:
    """Every rule that `source` can draw from `index`, in the order of the trie and with the index's word ids."""
    words = index.aligned.arrays["words"]
    boundaries = np.flatnonzero(words < 0)
    totals = np.cumsum(np.bincount(words[words >= 0], minlength=len(index.source_words)))
    cuts = np.unique([0, *np.flatnonzero(np.diff(totals // _BATCH_TOKENS)) + 1, len(totals)]).tolist()

    def gather(batch: tuple[bool, tuple[int, int]]) -> RuleStream:
        leading_gap, (first, end) = batch
        walk = RuleWalk(source, index.source_words, index.limits.max_span, range(first, end), leading_gap)
        for row in np.unique(boundaries.searchsorted(np.flatnonzero((first <= words) & (words < end)))).tolist():
            walk.add_sentence(index.source_words.decode(words[boundaries[row - 1] + 1 : boundaries[row]]))
        return walk.take()

    batches = list(product((True, False), pairwise(cuts)))
    for done, rules in enumerate(ordered_map(gather, batches, threads, ahead=1), 1):
        progress(done, len(batches))
        yield rules
