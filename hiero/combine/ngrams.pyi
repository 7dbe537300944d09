import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.feature import Scorer

ORDER: int

class SentenceNgrams:
    entries: NDArray[np.void]
    holders: NDArray[np.uint8]
    def __init__(self, lines: Ragged) -> None: ...
    def totals(self, lines: Ragged, values: NDArray[np.float32]) -> NDArray[np.float64]: ...
    def held_by(self, line: NDArray[np.int32]) -> NDArray[np.int32]: ...

class GainScorer(Scorer):
    def __init__(self, ngrams: SentenceNgrams, gains: NDArray[np.float32], words: Vocabulary) -> None: ...
