from collections.abc import Iterable

from hiero.grammar.source import RuleSource

DROP: str
ADD: str
SHAPE: str
PREFIXES: tuple[str, ...]

def shape_names() -> list[str]: ...

class SparseRules(RuleSource):
    inner: RuleSource
    def __init__(self, inner: RuleSource, names: Iterable[str]) -> None: ...
