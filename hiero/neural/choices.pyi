from typing import Any

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

CHOICE: np.dtype[Any]
CHOICE_LIMIT: int
RARE_CHOICES_ROW: int
VECTOR_WIDTH: int

def learn_choices(
    rows: _Floats,
    wear: _Floats,
    rate: float,
    all_choices: NDArray[Any],
    firsts: NDArray[np.int64],
    ends: NDArray[np.int64],
    made: NDArray[np.int64],
    words: _Floats,
) -> tuple[float, _Floats]: ...
def learn_rows(rows: _Floats, wear: _Floats, rate: float, bags: NDArray[np.int32], words: _Floats) -> None: ...
