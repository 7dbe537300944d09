import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]

LAYER_SHAPE: tuple[int, int]
WORD_WIDTH: int

def pair_gradients(
    layer: _Floats, words: _Floats, starts: NDArray[np.int64], places: NDArray[np.int32], phrases: NDArray[np.uint32]
) -> tuple[float, _Floats, _Floats]: ...
