import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

def ngram_matches(translations: Ragged, references: Ragged, order: int) -> NDArray[np.int32]: ...
