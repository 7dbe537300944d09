from collections.abc import Mapping, Sequence

from hiero.decode.strategy import Strategy
from hiero.decode.system import System

MAX_WORDS: int

class StackSearch(Strategy):
    def __init__(
        self,
        system: System,
        weights: Mapping[str, float],
        distortion_limit: int,
        distortion: str,
        orientations: Sequence[str],
    ) -> None: ...
