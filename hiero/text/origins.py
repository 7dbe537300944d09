"""Where each pair of a corpus came from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.text.files import StrPath


@dataclass(frozen=True, eq=False)
class Origins:
    """Pair i is `labels[files[i]]` followed by `numbers[i]`, as in "pumps.tmx, unit 17"."""

    labels: list[str]
    files: NDArray[np.int32]
    numbers: NDArray[np.int32]

    @classmethod
    def of_file(cls, path: StrPath, unit: str, numbers: Iterable[int]) -> Self:
        """Only the file's name is kept: a model may be handed on, and the folders are nobody else's business."""
        listed = np.fromiter(numbers, np.int32)
        name = Path(path).name.encode(errors="replace").decode()
        return cls([f"{name}, {unit}"], np.zeros(len(listed), np.int32), listed)

    @classmethod
    def concatenate(cls, parts: Sequence["Origins"]) -> Self:
        firsts = np.cumsum([0, *(len(part.labels) for part in parts)]).tolist()
        files = np.concatenate([part.files + first for part, first in zip(parts, firsts, strict=False)])
        labels = [label for part in parts for label in part.labels]
        return cls(labels, files, np.concatenate([part.numbers for part in parts]))

    def __getitem__(self, pair: int) -> str:
        return f"{self.labels[self.files[pair]]} {self.numbers[pair]}"
