"""The translation memory: every pair that training was given, found by the checksum of its source.

The files are mapped, so opening costs nothing whatever their size.
"""

import zlib
from collections import Counter
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.grammar import CorpusIndex
from hiero.memory.pairs import Pairs, StoredPair
from hiero.text.terms import text_key

_FORMAT, _KEYS = Format("translation memory", 1), "keys.bin"
_MOST_REPEATS = 200  # of one source that are looked at: the last ones


def _checksum(key: str) -> int:
    return zlib.crc32(key.encode())


def index_pairs(folder: Path, rows: NDArray[np.int64]) -> None:
    """Make a memory of a folder from `write_pairs`. `rows` has the pair behind each row of the corpus index."""
    sources = Pairs(folder).sources
    checksums = np.fromiter(map(_checksum, map(text_key, sources)), np.uint64, len(sources))
    keys = np.sort(checksums << np.uint64(32) | np.arange(len(sources), dtype=np.uint64))
    write_arrays(folder / _KEYS, _FORMAT, {"keys": keys, "rows": rows.astype(np.int32)}, {})


class Memory(Pairs):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        stored = ArrayFile(folder / _KEYS, _FORMAT)
        self._keys, self._rows = stored.array("keys", np.uint64), stored.array("rows", np.int32)

    def behind_row(self, row: int) -> StoredPair:
        """The pair that a row of the corpus index was made from. The clauses of a long pair share it."""
        if row >= len(self._rows):
            raise DamagedFileError(self.folder, "it does not belong to this corpus index")
        return self.pair(int(self._rows[row]))

    def find(self, key: str) -> list[StoredPair]:
        """The distinct translations of a `text_key`: the most frequent first, and of those the latest."""
        checksum = _checksum(key) << 32
        first, last = self._keys.searchsorted(np.array([checksum, checksum | 0xFFFFFFFF], np.uint64)).tolist()
        if first == last:
            return []
        pairs = (self.pair(entry & 0xFFFFFFFF) for entry in self._keys[first:last][-_MOST_REPEATS:].tolist())
        found = [pair for pair in pairs if pair.target and text_key(pair.source) == key]
        latest = {pair.target: pair for pair in found}
        return [latest[target] for target, _ in Counter(pair.target for pair in reversed(found)).most_common()]


class PairsByRow(Protocol):
    def behind_row(self, row: int) -> StoredPair: ...


class IndexedPairs(NamedTuple):
    """A corpus index, and the pairs that it was made from."""

    rules: CorpusIndex
    pairs: PairsByRow | None  # None if the memory's folder was taken away

    def pair(self, row: int) -> StoredPair:
        if self.pairs is None:
            source, target = map(" ".join, self.rules.pair(row))
            return StoredPair(source, target, f"the corpus index, row {row + 1}")
        return self.pairs.behind_row(row)
