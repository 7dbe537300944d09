import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus

LONGEST_TRANSLATION: int

def label_words(
    corpus: ParallelCorpus, links: Ragged
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint32]]: ...
