"""Raw lines in an array file, so that a corpus of any size can be read in slices, by any process."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import overload

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.parallel import shards
from hiero.core.ragged import offsets_of
from hiero.text.files import StrPath

_FORMAT = Format("list of lines", 1)
_BATCH = 10_000


def write_lines(path: StrPath, lines: Iterable[str]) -> None:
    lengths, rest = array("i"), iter(lines)

    def text() -> Iterator[NDArray[np.uint8]]:
        while batch := [line.encode(errors="replace") for line in islice(rest, _BATCH)]:
            lengths.extend(map(len, batch))
            yield np.frombuffer(b"".join(batch), np.uint8)

    write_arrays(path, _FORMAT, {"text": text(), "offsets": map(offsets_of, [lengths])}, {})


class Lines(Sequence[str]):
    """The lines of a file from `write_lines`. Another process is sent only the path."""

    def __init__(self, path: StrPath) -> None:
        self.path, stored = path, ArrayFile(path, _FORMAT)
        self._text, self._offsets = stored.array("text", np.uint8).data, stored.array("offsets", np.int64)

    def __reduce__(self) -> tuple[type["Lines"], tuple[StrPath]]:
        return Lines, (self.path,)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = range(len(self))[index]
        if isinstance(rows, int):
            return str(self._text[self._offsets[rows] : self._offsets[rows + 1]], "utf-8")
        if rows.step != 1:
            return [self[row] for row in rows]
        bounds = self._offsets[rows.start : rows.stop + 1].tolist()
        return [str(self._text[start:end], "utf-8") for start, end in pairwise(bounds)]

    def __iter__(self) -> Iterator[str]:
        for rows in shards(len(self), _BATCH):
            yield from self[rows.start : rows.stop]
