from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath

FORMAT: Format
MAX_ORDER: int
MAX_NGRAMS: int
REST_STEP: float
MARKERS: tuple[str, str, str]
ARRAY_TYPES: dict[str, type[np.integer[Any]]]
ENTRY_FIELDS: int
TOP_FIELDS: int
BUCKET_FIELDS: int

def bucket_count(ngram_count: int) -> int: ...

class LanguageModel:
    words: Vocabulary
    order: int
    counts: tuple[int, ...]
    arrays: Mapping[str, NDArray[Any]]
    def __init__(
        self,
        words: Vocabulary,
        counts: Iterable[int],
        arrays: Mapping[str, NDArray[Any]],
        stored: ArrayFile | None = None,
    ) -> None: ...
    @staticmethod
    def load(path: StrPath) -> LanguageModel: ...
    def save(self, path: StrPath) -> None: ...
    def preload(self) -> None: ...
    def verify(self) -> None: ...
    def score(self, words: Iterable[str]) -> float: ...
    def score_sentences(self, sentences: Ragged) -> NDArray[np.float64]: ...

class PhraseScorer:
    def __init__(self, model: LanguageModel) -> None: ...
    def word(self, word: str) -> tuple[float, tuple[int, int]]: ...
    def join(self, first: tuple[int, int], second: tuple[int, int]) -> tuple[float, tuple[int, int]]: ...
