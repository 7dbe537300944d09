"""Building the side table behind the feature `Sense`.

senses = learn_senses(corpus, links, index.limits)
rules = index.rule_source(features=[*DEFAULT_WEIGHTS, "Sense"], senses=senses)
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.core.pieces import GrowingArray
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.grammar.extraction import Extraction
from hiero.grammar.limits import Limits
from hiero.grammar.senses import TRANSLATIONS_KEPT, WEIGHTED, Senses
from hiero.grammar.side_tables import lay_out


def learn_senses(
    corpus: ParallelCorpus, links: Ragged, limits: Limits, *, progress: Progress = silent, **options: Any
) -> Senses:
    """`options` are those of `Extraction`: `anchored`, `working_memory`, `temp_dir` and `threads`."""
    extraction = Extraction(corpus, links, limits, **options)
    words = {
        "source_rarities": _rarities(corpus.source, len(corpus.source_words)),
        "target_rarities": _rarities(corpus.target, len(corpus.target_words)),
        "translations": _translations(corpus, links),
    }
    columns = GrowingArray(np.uint64), GrowingArray(np.int64), GrowingArray(WEIGHTED)
    without_bags = Senses(words | _bags(*(column.array for column in columns)))
    for bucket in extraction.target_bags(without_bags, progress):
        for column, piece in zip(columns, bucket, strict=True):
            column.extend(piece)
    return Senses(words | _bags(*(column.array for column in columns)))


def _bags(keys: NDArray[np.uint64], sizes: NDArray[np.int64], bags: NDArray[Any]) -> dict[str, NDArray[Any]]:
    arrays, slots = lay_out(keys)
    ends = np.zeros(len(arrays["keys"]) + 1, np.int64)
    ends[slots + 1] = sizes
    return arrays | {"starts": ends.cumsum(), "bags": bags}


def _rarities(text: Ragged, word_count: int) -> NDArray[np.float32]:
    counts = np.maximum(np.bincount(text.values, minlength=word_count), 1)
    return np.log(max(len(text.values), 1) / counts, dtype=np.float32)


def _translations(corpus: ParallelCorpus, links: Ragged) -> NDArray[Any]:
    """The target words that each source word is most often linked to, with their shares of its links."""
    source, target = (
        text.values[np.repeat(text.offsets[:-1], links.lengths) + places].astype(np.int64)
        for text, places in zip((corpus.source, corpus.target), links.values.reshape(-1, 2).T, strict=True)
    )
    pairs, counts = np.unique(source << 32 | target, return_counts=True)
    order = np.lexsort((-counts, pairs >> 32))
    given, words, counts = pairs[order] >> 32, pairs[order] & 0xFFFFFFFF, counts[order]
    ranks = np.arange(len(given)) - np.searchsorted(given, given)
    kept = ranks < TRANSLATIONS_KEPT
    table = np.zeros(len(corpus.source_words) * TRANSLATIONS_KEPT, WEIGHTED)
    places = (given * TRANSLATIONS_KEPT + ranks)[kept]
    table["word"][places], table["weight"][places] = words[kept], (counts / np.bincount(source)[given])[kept]
    return table
