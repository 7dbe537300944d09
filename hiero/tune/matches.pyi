import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged

def bleu_statistics(translations: Ragged, references: Ragged) -> NDArray[np.int32]: ...
