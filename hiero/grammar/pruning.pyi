from collections.abc import Sequence

from hiero.grammar.records import RuleStream

class Pruner:
    def __init__(
        self, weights: Sequence[float], floors: Sequence[float], top: int | None = None, margin: float | None = None
    ) -> None: ...
    def prune(self, rules: RuleStream) -> RuleStream: ...
