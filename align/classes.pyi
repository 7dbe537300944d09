import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

def induce_classes(text: Ragged, size: int, count: int, sweeps: int = 4) -> NDArray[np.int32]: ...
