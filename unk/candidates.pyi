from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

FEATURE_COUNT: int

def span_keys(text: str, length: int) -> NDArray[np.uint64]: ...
def word_keys(words: list[str]) -> NDArray[np.uint64]: ...

class Scorer:
    def __init__(
        self,
        keys: NDArray[np.uint64],
        rows: NDArray[np.uint8],
        weights: NDArray[np.float32],
        mixed: bool,
        cautious: bool = False,
    ) -> None: ...

class Line:
    def __init__(self, scorer: Scorer, tokens: list[str]) -> None: ...
    def best_cuts(self, merge_bonus: float = 0, against: Iterable[int] | None = None) -> list[int]: ...
    def best_words(self, merge_bonus: float = 0) -> list[str]: ...
    def features(self, start: int, cuts: Iterable[int]) -> list[int]: ...
