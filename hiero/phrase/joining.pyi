from hiero.grammar.packed import PackedGrammar
from hiero.grammar.records import RuleStream

class OrientationJoiner:
    def __init__(
        self, reordering: PackedGrammar, source_ids: list[int], target_ids: list[int], feature_count: int
    ) -> None: ...
    def joined(self, rules: RuleStream) -> RuleStream: ...
