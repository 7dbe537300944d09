"""Sentence pairs as the aligners take them, and running a function over their shards."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from align.links import row_numbers
from hiero.core.parallel import ordered_map
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged, offsets_of

LONGEST_PIECE = 1000  # words a side; time and memory grow with the product of the two lengths
_SHARD_CELLS = 1_000_000

Result = TypeVar("Result")


def _checked(text: Ragged, words: Sequence[str] | None, mark: str) -> tuple[Ragged, list[str]]:
    values = np.asarray(text.values)
    if values.ndim != 1 or values.dtype.kind not in "iu":
        raise ValueError("sentences must be rows of integer word ids")
    size = int(values.max()) + 1 if len(values) else 0
    if values.min(initial=0) < 0 or size > (np.iinfo(np.int32).max if words is None else len(words)):
        raise ValueError("a word id is outside the vocabulary")
    # Stand-ins that share no spelling, within a side or between the sides.
    listed = [f"{mark}{word}" for word in range(size)] if words is None else list(words)
    return Ragged(np.ascontiguousarray(values, np.int32), np.ascontiguousarray(text.offsets, np.int64)), listed


def recoded(text: Ragged, ids: NDArray[np.int32]) -> Ragged:
    return Ragged(ids[text.values], text.offsets)


@dataclass(frozen=True)
class Bitext:
    """Native code trusts these fields, so text from outside comes in through `checked`."""

    source: Ragged
    target: Ragged
    source_words: list[str]
    target_words: list[str]

    @classmethod
    def checked(
        cls, source: Ragged, target: Ragged, source_words: Sequence[str] | None, target_words: Sequence[str] | None
    ) -> Self:
        if len(source) != len(target):
            raise ValueError(f"there are {len(source):,} source sentences but {len(target):,} target sentences")
        source, source_list = _checked(source, source_words, "\ue000")
        target, target_list = _checked(target, target_words, "\ue001")
        return cls(source, target, source_list, target_list)

    def checked_links(self, links: Ragged) -> Ragged:
        if len(links) != len(self) or links.values.size != 2 * len(links.values):
            raise ValueError("there must be a row of links for each sentence pair")
        positions = links.values.reshape(-1, 2)
        lengths = np.stack((self.source.lengths, self.target.lengths), 1)[row_numbers(links)]
        if ((positions < 0) | (positions >= lengths)).any():
            raise ValueError("a link is outside its sentences")
        return Ragged(positions.astype(np.int32), links.offsets)

    def __len__(self) -> int:
        return len(self.source)

    @property
    def longer_lengths(self) -> NDArray[np.int64]:
        return np.maximum(self.source.lengths, self.target.lengths)

    @property
    def longest(self) -> int:
        return int(self.longer_lengths.max(initial=0))

    def swapped(self) -> Self:
        return type(self)(self.target, self.source, self.target_words, self.source_words)

    def select(self, pairs: NDArray[Any] | slice) -> Self:
        return replace(self, source=self.source.select(pairs), target=self.target.select(pairs))

    def including(self, other: Self) -> Self:
        """These pairs, and then those of `other` that are not among them. Both have the same vocabularies."""

        def outlines(bitext: Bitext) -> NDArray[np.int64]:
            sums = [np.diff(offsets_of(text.values)[text.offsets]) for text in (bitext.source, bitext.target)]
            return sums[0] * 1_000_003 + sums[1]

        def content(bitext: Bitext, pair: int) -> tuple[bytes, bytes]:
            return bitext.source[pair].tobytes(), bitext.target[pair].tobytes()

        held = {content(self, pair) for pair in np.flatnonzero(np.isin(outlines(self), outlines(other))).tolist()}
        new = other.select(np.array([content(other, pair) not in held for pair in range(len(other))], bool))
        source, target = Ragged.concatenate([self.source, new.source]), Ragged.concatenate([self.target, new.target])
        return replace(self, source=source, target=target)

    def shards(self) -> list[Self]:
        """At least one run of pairs, each about the same work. They do not depend on the number of threads."""
        work = np.cumsum((self.source.lengths + 4) * (self.target.lengths + 4)) // _SHARD_CELLS
        edges = [0, *(np.flatnonzero(np.diff(work)) + 1), len(self)]
        return [self.select(slice(*edge)) for edge in pairwise(edges)]


class Pieces:
    """A bitext in which each pair that is too long is cut into equal pieces along its diagonal."""

    def __init__(self, whole: Bitext) -> None:
        counts = np.maximum(-(-whole.longer_lengths // LONGEST_PIECE), 1)
        self.cut_pairs = int((counts > 1).sum())
        self._first = offsets_of(counts)
        self.owners = owner = np.repeat(np.arange(len(whole)), counts)
        number = np.arange(len(owner)) - self._first[owner]
        self._shifts = np.stack(
            [text.lengths[owner] * number // counts[owner] for text in (whole.source, whole.target)], 1
        )
        source, target = (
            Ragged(text.values, np.append(text.offsets[owner] + shifts, len(text.values)))
            for text, shifts in zip((whole.source, whole.target), self._shifts.T, strict=True)
        )
        self.bitext = replace(whole, source=source, target=target)

    def join(self, links: Ragged) -> Ragged:
        """The links of the whole pairs, from those of the pieces."""
        if not self.cut_pairs:
            return links
        return Ragged((links.values + self._shifts[row_numbers(links)]).astype(np.int32), links.offsets[self._first])


class Runner:
    """Makes passes over shards on threads, and reports how many of the planned passes are done."""

    def __init__(self, threads: int | None = None, progress: Progress = silent, passes: int = 1) -> None:
        self.threads, self._progress, self._planned, self._done = threads, progress, passes, 0

    def map(self, function: Callable[[Any], Result], shards: Sequence[Any]) -> Iterator[Result]:
        total = 100 * max(self._planned, self._done + 1)
        for number, result in enumerate(ordered_map(function, shards, self.threads), 1):
            self._progress(100 * self._done + 100 * number // len(shards), total)
            yield result
        self._done += 1
