import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

_Entries = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]

class PairTable:
    source_totals: NDArray[np.float32]
    target_totals: NDArray[np.float32]
    def __init__(
        self,
        sources: NDArray[np.int32],
        targets: NDArray[np.int32],
        counts: NDArray[np.float32],
        source_size: int,
        target_size: int,
    ) -> None: ...
    def entries(self) -> _Entries: ...

class Tally:
    def add_links(self, source: Ragged, target: Ragged, soft: Ragged) -> None: ...
    def add_parts(
        self,
        sources: NDArray[np.int32],
        targets: NDArray[np.int32],
        counts: NDArray[np.float32],
        source_parts: Ragged,
        target_parts: Ragged,
    ) -> None: ...
    def entries(self) -> _Entries: ...

def count_meetings(
    words: range,
    starts: NDArray[np.int64],
    pairs: NDArray[np.int32],
    weights: NDArray[np.float32],
    target: Ragged,
    chance: NDArray[np.float32],
    repeated_only: bool,
) -> _Entries: ...
