from collections.abc import Collection, Mapping

from hiero.grammar.source import RuleSource

GLUED: str
SENTENCE: str

class GlueRules(RuleSource):
    def __init__(
        self, first_labels: Collection[str], next_labels: Collection[str], feature: str, count_first: bool
    ) -> None: ...

class PassThroughRules(RuleSource):
    def __init__(self, values: Mapping[str, float], feature: str, suffix: str = "") -> None: ...
