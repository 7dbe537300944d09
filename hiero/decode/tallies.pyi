from collections.abc import Mapping, Sequence

from hiero.decode.kenlm_feature import KnownWords
from hiero.grammar.source import RuleSource

class TalliedRules(RuleSource):
    def __init__(
        self,
        inner: RuleSource,
        each_rule: Sequence[str] = (),
        by_arity: Sequence[str] = (),
        unknown: Mapping[str, KnownWords] | None = None,
        lasting: bool = True,
    ) -> None: ...
