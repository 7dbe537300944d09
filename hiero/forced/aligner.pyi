from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.forced.repeated import RepeatedRules
from hiero.grammar.aligned import AlignedCorpus

USE: np.dtype[Any]

class PairAligner:
    def __init__(
        self,
        corpus: AlignedCorpus,
        known: RepeatedRules,
        singleton: float,
        per_word: float,
        distortion_limit: int,
        prune: bool,
    ) -> None: ...
    def align(
        self, sources: NDArray[np.int64], targets: NDArray[np.int64], nbest: int
    ) -> tuple[NDArray[Any], list[int]]: ...
