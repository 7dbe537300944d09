from collections.abc import Sequence

from hiero.grammar.aligned import AlignedCorpus

class RuleScorer:
    def __init__(
        self,
        corpus: AlignedCorpus,
        features: Sequence[int],
        max_rules: int | None = None,
        min_count: float = 0,
        min_gapped_count: float = 0,
        discounts: Sequence[float] = (),
    ) -> None: ...
