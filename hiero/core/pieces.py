"""Building arrays and counts from a corpus that comes piece by piece."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hiero.core.ragged import Ragged


class GrowingArray:
    """One array rather than a list of small ones, so that it can go to disk when memory is short."""

    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._room, self._size = np.empty((0, width) if width else 0, dtype), 0

    def __len__(self) -> int:
        return self._size

    def extend(self, piece: NDArray[Any]) -> None:
        end = self._size + len(piece)
        if end > len(self._room):
            larger = np.empty((max(end, 2 * self._size), *self._room.shape[1:]), self._room.dtype)
            larger[: self._size] = self.array
            self._room = larger
        self._room[self._size : end] = piece
        self._size = end

    @property
    def array(self) -> NDArray[Any]:
        return self._room[: self._size]


class GrowingRagged:
    def __init__(self, width: int | None = None) -> None:
        self._values, self._offsets = GrowingArray(np.int32, width), GrowingArray(np.int64)
        self._offsets.extend(np.zeros(1, np.int64))

    def extend(self, rows: Ragged) -> None:
        self._offsets.extend(rows.offsets[1:] + len(self._values))
        self._values.extend(rows.values)

    @property
    def rows(self) -> Ragged:
        return Ragged(self._values.array, self._offsets.array)


class KeyCounts:
    """The distinct `keys` so far, sorted, and their `counts`."""

    def __init__(self) -> None:
        self.keys, self.counts = np.empty(0, np.int64), np.empty(0, np.int64)

    def add(self, piece: NDArray[np.int64]) -> None:
        keys, counts = np.unique(piece, return_counts=True)
        places = self.keys.searchsorted(keys)
        known = places < len(self.keys)
        known[known] = self.keys[places[known]] == keys[known]
        self.counts[places[known]] += counts[known]
        self.keys = np.insert(self.keys, places[~known], keys[~known])
        self.counts = np.insert(self.counts, places[~known], counts[~known])


def capped(counts: NDArray[np.int64]) -> NDArray[np.int32]:
    """Counts in 32 bits, where a larger one becomes the largest there is."""
    return np.minimum(counts, np.iinfo(np.int32).max).astype(np.int32)
