from collections.abc import Iterable

from hiero.grammar.records import RuleStream
from hiero.grammar.symbols import RuleView, Symbols

class Comparison:
    same: int
    removed: int
    added: int
    changed: int
    removed_rules: list[RuleView]
    added_rules: list[RuleView]
    changed_rules: list[tuple[RuleView, dict[str, float]]]
    changes_by_feature: dict[str, int]
    def __init__(
        self,
        old_streams: Iterable[RuleStream],
        old_symbols: Symbols,
        new_streams: Iterable[RuleStream],
        new_symbols: Symbols,
        tolerance: float,
        limit: int,
    ) -> None: ...
