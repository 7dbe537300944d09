import numpy as np
from numpy.typing import NDArray
from scipy import sparse

def mira_pass(
    features: sparse.csr_array,
    offsets: NDArray[np.int64],
    gains: NDArray[np.float64],
    order: NDArray[np.int64],
    weights: NDArray[np.float64],
    largest_step: float,
) -> NDArray[np.float64]: ...
