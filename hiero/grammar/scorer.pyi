from collections.abc import Sequence

from hiero.grammar.aligned import AlignedCorpus
from hiero.grammar.count_model import CountModel
from hiero.grammar.senses import Senses

class RuleScorer:
    def __init__(
        self,
        corpus: AlignedCorpus,
        features: Sequence[int],
        max_rules: int | None = None,
        min_count: float = 0,
        min_gapped_count: float = 0,
        discounts: Sequence[float] = (),
        *,
        only_repeated: bool = False,
        count_model: CountModel | None = None,
        senses: Senses | None = None,
    ) -> None: ...
