"""The translation memory: every pair that training was given, as it was written, with its origin.

The file is mapped and a sentence is found by its checksum, so opening costs nothing whatever the size.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.parallel import shards
from hiero.core.ragged import offsets_of
from hiero.grammar import CorpusIndex
from hiero.text.files import StrPath
from hiero.text.normalize import fold_width, tidy
from hiero.text.origins import Origins
from hiero.text.terms import without_idle_spaces

_FORMAT = Format("translation memory", 1)
_BATCH = 50_000  # lines
_MOST_REPEATS = 200  # of one source that are looked at: the last ones


class StoredPair(NamedTuple):
    source: str
    target: str
    origin: str
    is_correction: bool = False


def sentence_key(text: str) -> str:
    """Equal for two sentences that differ only in the width of characters, or in spaces that mean nothing."""
    return without_idle_spaces(fold_width(tidy(text)))


def _checksum(key: str) -> int:
    return zlib.crc32(key.encode())


def save_memory(
    path: StrPath, sources: Sequence[str], targets: Sequence[str], origins: Origins, rows: NDArray[np.int64]
) -> None:
    """`rows` has the number of the pair that each row of the corpus index was made from."""
    lengths: list[NDArray[np.int64]] = []

    def text() -> Iterator[NDArray[np.uint8]]:
        for lines in (sources, targets):
            for batch in shards(len(lines), _BATCH):
                encoded = [line.encode(errors="replace") for line in lines[batch.start : batch.stop]]
                lengths.append(np.fromiter(map(len, encoded), np.int64))
                yield np.frombuffer(b"".join(encoded), np.uint8)

    def offsets() -> Iterator[NDArray[np.int64]]:
        yield offsets_of(np.concatenate(lengths))

    checksums = np.fromiter(map(_checksum, map(sentence_key, sources)), np.uint64, len(sources))
    keys = np.sort(checksums << np.uint64(32) | np.arange(len(sources), dtype=np.uint64))
    places = {"files": origins.files, "numbers": origins.numbers, "rows": rows.astype(np.int32)}
    write_arrays(
        path, _FORMAT, {"text": text(), "offsets": offsets(), "keys": keys, **places}, {"labels": origins.labels}
    )


class Memory:
    def __init__(self, path: StrPath) -> None:
        self._stored = stored = ArrayFile(path, _FORMAT)
        self._text, self._offsets = stored.array("text", np.uint8), stored.array("offsets", np.int64)
        self._keys, self._rows = stored.array("keys", np.uint64), stored.array("rows", np.int32)
        self._origins = Origins(
            stored.setting("labels", list), stored.array("files", np.int32), stored.array("numbers", np.int32)
        )

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, number: int) -> StoredPair:
        number = range(len(self))[number]
        return self._pair(number)

    def _pair(self, number: int) -> StoredPair:
        try:
            spans = (self._offsets[place : place + 2] for place in (number, len(self) + number))
            source, target = (self._text[start:end].tobytes().decode().strip() for start, end in spans)
            return StoredPair(source, target, self._origins[number])
        except (IndexError, ValueError):
            raise DamagedFileError(self._stored.path, "a pair is unreadable") from None

    def behind_row(self, row: int) -> StoredPair:
        """The pair that a row of the corpus index was made from. The clauses of a long pair share it."""
        return self._pair(int(self._rows[row]))

    def find(self, key: str) -> list[StoredPair]:
        """The distinct translations of a `sentence_key`: the most frequent first, and of those the latest."""
        checksum = _checksum(key) << 32
        first, last = self._keys.searchsorted(np.array([checksum, checksum | 0xFFFFFFFF], np.uint64)).tolist()
        if first == last:
            return []
        pairs = (self._pair(entry & 0xFFFFFFFF) for entry in self._keys[first:last][-_MOST_REPEATS:].tolist())
        found = [pair for pair in pairs if pair.target and sentence_key(pair.source) == key]
        latest = {pair.target: pair for pair in found}
        return [latest[target] for target, _ in Counter(pair.target for pair in reversed(found)).most_common()]


class PairsByRow(Protocol):
    def behind_row(self, row: int) -> StoredPair: ...


class IndexedPairs(NamedTuple):
    """A corpus index, and the pairs that it was made from."""

    rules: CorpusIndex
    pairs: PairsByRow | None  # None if the memory's file was taken away

    def pair(self, row: int) -> StoredPair:
        if self.pairs is None:
            source, target = map(" ".join, self.rules.pair(row))
            return StoredPair(source, target, f"the corpus index, row {row + 1}")
        return self.pairs.behind_row(row)
