"""Counting n-grams in partitions, each of which fits in memory and can go to another core or machine.

An n-gram belongs to the partition of its last word but one (Brants et al. 2007). So does its suffix, which is all that
adjusted counts need. Its prefix is in another partition, and is found afterwards from a place where the n-gram stands.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.core.pieces import GrowingArray
from hiero.core.progress import Progress
from hiero.core.workers import Workers
from hiero.lm.counting import NgramIndex, gather, places_after, scatter, tally
from hiero.lm.ngrams import END, START

PARTITION_WORDS = 2_000_000
_MOST_PARTITIONS = 256

Column = NDArray[np.int32]


class Counted(NamedTuple):
    """The n-grams of one length, laid out as in `Level`."""

    prefixes: Column
    words: Column
    suffixes: Column
    counts: Column


class _Share(NamedTuple):
    """One partition's n-grams of one length."""

    suffixes: Column  # rows of the same partition, or words
    counts: Column
    examples: Column  # for each n-gram, a place in the text where it ends
    rows: Column  # for each place of the partition, the n-gram that ends there, or -1


def _count_partition(shared: ArrayLike, order: int, partitions: int, partition: int) -> tuple[Column, list[_Share]]:
    text = np.asarray(shared)
    places = places_after(text, partition, partitions, END)
    rows, shares = gather(text, places), list[_Share]()
    for length in range(2, order + 1):
        index = NgramIndex(min(len(places), 4 * len(shares[-1].counts)) if shares else len(places) // 4)
        first_words = gather(text, places, 1 - length)
        rows = index.add(rows, first_words)
        share = _Share(index.prefixes, np.zeros(len(index), np.int32), np.empty(len(index), np.int32), rows)
        scatter(share.examples, rows, places)
        if shares:
            tally(share.suffixes, shares[-1].counts)
        shares.append(share)
        longest = (first_words == START) | (length == order)
        tally(rows[longest], share.counts)
        rows = np.where(longest, -1, rows)
    return places, [*shares[:-1], shares[-1]._replace(rows=places[:0])]


def count_ngrams(text: Column, word_count: int, order: int, workers: Workers, progress: Progress) -> list[Counted]:
    """Every n-gram of the text, with its adjusted count.

    That is how often it occurs if it is of the top order or starts a sentence, and otherwise how many different words
    come before it.
    """
    nothing = np.zeros(word_count, np.int32)
    levels = [Counted(nothing, np.arange(word_count, dtype=np.int32), nothing, nothing.copy())]
    if order > 1:
        levels += _count_longer(text, order, workers, progress)
    tally(levels[1].suffixes if order > 1 else text, levels[0].counts)
    levels[0].counts[START] = 0
    return levels


def _count_longer(text: Column, order: int, workers: Workers, progress: Progress) -> list[Counted]:
    partitions = min(len(text) // PARTITION_WORDS + 1, _MOST_PARTITIONS)
    columns = [[GrowingArray(np.int32) for _ in range(3)] for _ in range(order - 1)]
    rows_by_place = [text, *(np.empty_like(text) for _ in range(order - 2))]
    with workers.reachable(text) as shared:
        found = workers.map(partial(_count_partition, shared, order, partitions), range(partitions))
        for done, (places, shares) in enumerate(found, 1):
            first_shorter = 0
            for level, (share, (suffixes, counts, examples)) in enumerate(zip(shares, columns, strict=True), 1):
                suffixes.extend(share.suffixes + first_shorter)
                first_shorter = len(counts)
                counts.extend(share.counts)
                examples.extend(share.examples)
                if level < order - 1:
                    scatter(rows_by_place[level], places, share.rows + first_shorter)
            progress(done, partitions + 1)
    levels = []
    while columns:
        all_suffixes, all_counts, ends = (column.array for column in columns.pop(0))
        prefixes = gather(rows_by_place.pop(0), ends, -1)
        levels.append(Counted(prefixes, gather(text, ends), all_suffixes, all_counts))
    return levels
