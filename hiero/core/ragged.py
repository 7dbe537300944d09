"""Rows of different lengths in two flat arrays: how sentences and links pass between stages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.core.arrayfile import ArrayFile


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    """The running total of `lengths`, starting with 0."""
    return np.concatenate((np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)))


def _masked(values: NDArray[np.int32], mask: NDArray[np.bool_]) -> NDArray[np.int32]:
    """`values[mask]`. Given rows rather than single items, numpy would first spell the mask out as positions."""
    if values.ndim == 1:
        return values[mask]
    items = np.ascontiguousarray(values).view(f"V{values.itemsize * values.shape[1]}").reshape(-1)
    return items[mask].view(values.dtype).reshape(-1, values.shape[1])


@dataclass(frozen=True, eq=False)
class Ragged:
    """Row i is `values[offsets[i]:offsets[i + 1]]`.

    Sentences have one word id an element. Links have `values` of shape (n, 2): source position, target position.
    """

    values: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def __post_init__(self) -> None:
        # Native code trusts the offsets.
        offsets = self.offsets
        if not len(offsets) or offsets[0] != 0 or offsets[-1] != len(self.values) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError("offsets must rise from 0 to the number of values")

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[Any]], width: int | None = None) -> Self:
        """Rows of integers or, given a `width`, of tuples of that many integers."""
        listed = list(rows)
        values = np.array([value for row in listed for value in row], np.int32)
        return cls(values.reshape(-1, width) if width else values, offsets_of([len(row) for row in listed]))

    @classmethod
    def concatenate(cls, parts: Sequence["Ragged"]) -> Self:
        if not parts:
            return cls.from_rows([])
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(np.concatenate([part.values for part in parts]), offsets_of(lengths))

    @classmethod
    def load(cls, stored: ArrayFile, name: str, width: int | None = None) -> Self:
        values = stored.array(name, np.int32)
        return cls(values.reshape(-1, width) if width else values, stored.array(f"{name} offsets", np.int64))

    def to_arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """The form to store in an array file."""
        return {name: self.values, f"{name} offsets": self.offsets}

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> NDArray[np.int32]:
        row = range(len(self))[row]
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def __iter__(self) -> Iterator[NDArray[np.int32]]:
        return (self[row] for row in range(len(self)))

    def pieces(self, size: int = 1 << 21) -> Iterator[Self]:
        """Runs of rows with about `size` values each, for work whose temporaries must stay small."""
        cuts = np.unique(self.offsets.searchsorted(np.arange(size, len(self.values), size)))
        return (self.select(slice(*run)) for run in pairwise([0, *cuts[cuts < len(self)].tolist(), len(self)]))

    def tally(self, size: int) -> NDArray[np.int64]:
        """How often each value below `size` occurs."""
        return sum((np.bincount(piece.values, minlength=size) for piece in self.pieces()), np.zeros(size, np.int64))

    def select(self, rows: NDArray[Any] | slice) -> Self:
        """The rows picked by a slice, a mask or an array of row numbers."""
        if isinstance(rows, slice) and (run := range(len(self))[rows]) and run.step == 1:
            offsets = self.offsets[run.start : run.stop + 1]
            return type(self)(self.values[offsets[0] : offsets[-1]], offsets - offsets[0])
        lengths = self.lengths[rows]
        offsets = offsets_of(lengths)
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            return type(self)(_masked(self.values, np.repeat(rows, self.lengths)), offsets)
        positions = np.repeat(self.offsets[:-1][rows] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return type(self)(self.values[positions], offsets)
