from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.grammar.limits import Limits

TYPES: dict[str, np.dtype[Any]]

class AlignedCorpus:
    limits: Limits
    arrays: dict[str, NDArray[Any]]
    def __init__(self, arrays: Mapping[str, NDArray[Any]], limits: Limits, target_word_count: int) -> None: ...
    @staticmethod
    def build(corpus: ParallelCorpus, links: Ragged, limits: Limits, anchored: Iterable[str] = ()) -> AlignedCorpus: ...

def sentence_starts(sentences: Ragged) -> NDArray[np.int64]: ...
def run_together(sentences: Ragged, word_count: int) -> NDArray[np.int32]: ...
