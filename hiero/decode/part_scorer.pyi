from collections.abc import Iterable, Mapping, Sequence

from hiero.core.errors import HieroError
from hiero.decode.feature import Scorer

class TooHardError(HieroError): ...

class PartScorer(Scorer):
    def __init__(
        self, text: Sequence[str], ignored: Iterable[str], stand_ins: Mapping[str, str], effort: int
    ) -> None: ...
