from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import Vocabulary

class Parsed(NamedTuple):
    words: NDArray[np.int32]
    probabilities: NDArray[np.float32]
    backoffs: NDArray[np.float32]
    lines: NDArray[np.int64]
    end: int
    line_count: int
    fault: tuple[str, str] | None

class LineParser:
    spellings: Vocabulary
    def number_words(self, ids: NDArray[np.int32]) -> None: ...
    def parse(self, block: bytes, start: int, length: int) -> Parsed: ...

def format_ngrams(
    words: NDArray[np.int32], probabilities: NDArray[np.float32], backoffs: NDArray[np.float32], spellings: Vocabulary
) -> bytes: ...
