from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.feature import Scorer
from hiero.lm import LanguageModel

class NgramScorer(Scorer):
    def __init__(self, model: LanguageModel, model_ids: Callable[[Vocabulary], NDArray[np.int32]]) -> None: ...
    def word_scores(self, words: Sequence[str]) -> list[float]: ...
