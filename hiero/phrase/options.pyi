from collections.abc import Mapping, Sequence

from hiero.decode.system import System

class Options:
    def __init__(self, system: System, names: Sequence[str], weights: Mapping[str, float]) -> None: ...
