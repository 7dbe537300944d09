from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.source import RuleSource

class SlotRules(RuleSource):
    def __init__(
        self, choices: Ragged, words: Vocabulary, values: NDArray[np.float32], feature_names: Iterable[str]
    ) -> None: ...
