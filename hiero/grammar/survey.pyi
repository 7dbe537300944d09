from collections.abc import Iterable

from hiero.grammar.records import RuleStream
from hiero.grammar.symbols import Symbols

class Survey:
    rules: int
    source_sides: int
    most_rules: int
    reordering: int
    source_words: int
    target_words: int
    by_gaps: dict[int, int]
    by_source_length: dict[int, int]
    by_target_length: dict[int, int]
    by_label: dict[str, int]
    features: dict[str, tuple[int, float, float, float]]
    def __init__(self, streams: Iterable[RuleStream], symbols: Symbols) -> None: ...
