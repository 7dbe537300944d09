from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.decode.rule_scorer import RuleCache
from hiero.decode.system import System
from hiero.grammar.lattice import Lattice

class Search:
    def __init__(self, system: System, weights: Mapping[str, float], handicap: float) -> None: ...
    def run(
        self, lattice: Lattice, cache: RuleCache | None, pop_limit: int, tiny_pop_limit: int, count: int, describe: int
    ) -> tuple[list[str], NDArray[np.float64], list[float], list[list[tuple[Any, ...]]]]: ...
