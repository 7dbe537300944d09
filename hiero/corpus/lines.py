"""Raw lines in an array file, so that a corpus of any size can be read in slices, by any process."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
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

    def offsets() -> Iterator[NDArray[np.int64]]:  # known only once the text is written
        yield offsets_of(lengths)

    write_arrays(path, _FORMAT, {"text": text(), "offsets": offsets()}, {})


class Lines(Sequence[str]):
    """The lines of a file from `write_lines`. Another process is sent only the path."""

    def __init__(self, path: StrPath) -> None:
        self.path, self._stored = path, (stored := ArrayFile(path, _FORMAT))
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
        lines, count = [], max(_BATCH // abs(rows.step), 1)
        for start in range(0, len(rows), count):
            batch = rows[start : start + count]
            places = np.arange(batch.start, batch.stop, batch.step)
            bounds = zip(self._offsets[places].tolist(), self._offsets[places + 1].tolist(), strict=True)
            lines += [str(self._text[first:end], "utf-8") for first, end in bounds]
            self._stored.release()
        return lines

    def __iter__(self) -> Iterator[str]:
        for rows in shards(len(self), _BATCH):
            yield from self[rows.start : rows.stop]
