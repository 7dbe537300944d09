from collections.abc import Iterable

from hiero.grammar.records import RuleStream

FEATURES: tuple[str, ...]

class RepeatedRules:
    def __init__(self, streams: Iterable[RuleStream]) -> None: ...
