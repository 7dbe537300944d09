import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

def fewest_edits(translations: Ragged, references: Ragged) -> NDArray[np.int32]: ...
