from collections.abc import Mapping

from hiero.decode.system import System

class RuleCache:
    @property
    def size(self) -> int: ...

class RuleScorer:
    def __init__(self, system: System, weights: Mapping[str, float], handicap: float) -> None: ...
