import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

def sentence_ribes(translations: Ragged, references: Ragged) -> NDArray[np.float64]: ...
