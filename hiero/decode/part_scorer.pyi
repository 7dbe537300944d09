from collections.abc import Iterable, Sequence

from hiero.core.errors import HieroError
from hiero.decode.feature import Scorer

class TooHardError(HieroError): ...

class PartScorer(Scorer):
    def __init__(self, text: Sequence[str], ignored: Iterable[str], effort: int) -> None: ...
