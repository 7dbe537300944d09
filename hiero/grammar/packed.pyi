from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile
from hiero.grammar.records import RuleStream
from hiero.grammar.source import RuleSource
from hiero.grammar.symbols import Symbols

class Packer:
    rule_count: int
    def pack(self, rules: RuleStream, last: bool) -> NDArray[np.int32]: ...

class PackedGrammar(RuleSource):
    symbols: Symbols
    cells: NDArray[np.int32]
    stored: ArrayFile | None
    rule_count: int
    def __init__(
        self, cells: NDArray[np.int32], symbols: Symbols, rule_count: int, stored: ArrayFile | None = None
    ) -> None: ...
    def __len__(self) -> int: ...
    def preload(self) -> None: ...
    def renamed(self, names: Iterable[str]) -> PackedGrammar: ...
    def streams(self) -> Iterator[RuleStream]: ...
