"""Side tables hold what a sample of a source side's occurrences cannot tell. This module lays them out and stores them.

A side table knows words by their ids, so it belongs to the corpus that it was made from.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hiero.core.arrayfile import ArrayFile, Format
from hiero.core.errors import DamagedFileError
from hiero.text.files import StrPath

T = TypeVar("T")


def lay_out(keys: NDArray[np.uint64]) -> tuple[dict[str, NDArray[Any]], NDArray[np.int64]]:
    """The arrays that `find_slot` in keys.pxd reads, and the slot of each key. The keys must rise."""
    homes, ranks = len(keys) * 4 // 3 + 1, np.arange(len(keys))
    wanted = ((keys >> np.uint64(32)) * np.uint64(homes) >> np.uint64(32)).astype(np.int64)
    slots = np.maximum.accumulate(wanted - ranks) + ranks
    spread = np.zeros(slots.max(initial=0) + 1, np.uint64)
    spread[slots] = keys
    return {"keys": spread, "homes": np.array([homes], np.uint64)}, slots


def load_table(path: StrPath, format: Format, types: Mapping[str, DTypeLike], make: Callable[..., T]) -> T:
    stored = ArrayFile(path, format)
    arrays = {name: stored.array(name, kind) for name, kind in {"keys": np.uint64, "homes": np.uint64, **types}.items()}
    try:
        return make(arrays)
    except ValueError:
        raise DamagedFileError(path, "its parts do not fit together") from None
