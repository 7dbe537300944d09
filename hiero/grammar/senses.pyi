from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.grammar.aligned import AlignedCorpus
from hiero.text.files import StrPath

WEIGHTED: np.dtype[Any]
TRANSLATIONS_KEPT: int

class Senses:
    arrays: dict[str, NDArray[Any]]
    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None: ...
    @staticmethod
    def load(path: StrPath) -> Senses: ...
    def save(self, path: StrPath) -> None: ...

class SenseComparer:
    def __init__(self, corpus: AlignedCorpus, senses: Senses) -> None: ...
