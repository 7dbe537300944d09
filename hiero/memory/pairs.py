"""Sentence pairs as they were written, each with its origin, in a folder of mapped files."""

import tempfile
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.corpus.lines import Lines, write_lines
from hiero.text.files import StrPath
from hiero.text.pair_files import PairFile

_SOURCE, _TARGET, _ORIGINS = "source.bin", "target.bin", "origins.bin"
_FORMAT = Format("list of origins", 1)


class StoredPair(NamedTuple):
    source: str
    target: str
    origin: str  # such as "pumps.tmx, unit 17"
    is_correction: bool = False


def file_label(path: StrPath, unit: str) -> str:
    """What stands before the number in an origin. A model may be handed on, so it names none of a user's folders."""
    return f"{Path(path).name.encode(errors='replace').decode()}, {unit}"


def write_pairs(folder: Path, parts: Iterable[tuple[StrPath, PairFile]]) -> None:
    """In one pass and little memory. No text may hold a line feed."""
    labels: list[str] = []
    starts, numbers = array("q"), array("i")
    folder.mkdir()
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n", dir=folder) as targets:

        def sources() -> Iterator[str]:
            for path, (unit, rows) in parts:
                labels.append(file_label(path, unit))
                starts.append(len(numbers))
                for number, source, target in rows:
                    numbers.append(number)
                    targets.write(target + "\n")
                    yield source

        write_lines(folder / _SOURCE, sources())
        targets.seek(0)
        write_lines(folder / _TARGET, (line[:-1] for line in targets))
    write_arrays(
        folder / _ORIGINS, _FORMAT, {"starts": np.array(starts), "numbers": np.array(numbers)}, {"labels": labels}
    )


class Pairs:
    def __init__(self, folder: Path) -> None:
        self.folder, self.sources, self.targets = folder, Lines(folder / _SOURCE), Lines(folder / _TARGET)
        stored = ArrayFile(folder / _ORIGINS, _FORMAT)
        self._labels = stored.setting("labels", list)
        self._starts, self._numbers = stored.array("starts", np.int64), stored.array("numbers", np.int32)

    def __len__(self) -> int:
        return len(self._numbers)

    def pair(self, number: int) -> StoredPair:
        try:
            origin = f"{self._labels[self._starts.searchsorted(number, 'right') - 1]} {self._numbers[number]}"
            return StoredPair(self.sources[number].strip(), self.targets[number].strip(), origin)
        except (IndexError, ValueError):
            raise DamagedFileError(self.folder, "a pair is unreadable") from None
