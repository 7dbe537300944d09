import numpy as np
from numpy.typing import NDArray

def project(columns: NDArray[np.float32], direction: NDArray[np.float64]) -> NDArray[np.float64]: ...
def envelopes(
    intercepts: NDArray[np.float64], slopes: NDArray[np.float64], offsets: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]: ...
