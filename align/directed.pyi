from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext
from align.direction import DirectedModel, Tables
from hiero.core.ragged import Ragged

LONGEST_PAIR: int
MOST_FERTILITIES: int

class Expected(NamedTuple):
    soft: Ragged
    chosen: NDArray[np.int32]
    log_likelihoods: NDArray[np.float64]
    jumps: NDArray[np.float32] | None
    distortions: NDArray[np.float32]
    fertility_cells: NDArray[np.int32]
    fertility_counts: NDArray[np.float32]

def expect(
    bitext: Bitext,
    model: DirectedModel,
    tables: Tables,
    counted: int,
    distortion_counts: NDArray[np.float32],
    *,
    best: bool,
    least: float,
    beam: float,
    margin: float,
) -> Expected: ...
