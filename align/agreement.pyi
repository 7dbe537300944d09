from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext
from align.forms import Side
from align.jumps import JumpTable
from align.table import PairTable
from hiero.core.ragged import Ragged

def expect(
    bitext: Bitext,
    source_side: Side,
    target_side: Side,
    table: PairTable,
    part_table: PairTable,
    jumps: Sequence[JumpTable] | None,
    *,
    discount: float,
    likeness: float,
    tension: float,
    least: float,
    agreed: bool,
) -> tuple[Ragged, NDArray[np.float32], NDArray[np.float32]]: ...
