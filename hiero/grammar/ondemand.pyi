from collections.abc import Iterable

from hiero.grammar.count_model import CountModel
from hiero.grammar.index import CorpusIndex
from hiero.grammar.senses import Senses
from hiero.grammar.source import RuleSource

class OnDemandRules(RuleSource):
    def __init__(
        self,
        index: CorpusIndex,
        features: Iterable[str],
        sample_size: int,
        gapped_sample_size: int,
        scan_limit: int,
        max_rules: int | None,
        cache_bytes: int,
        *,
        count_model: CountModel | None = None,
        senses: Senses | None = None,
    ) -> None: ...
    @property
    def cached_bytes(self) -> int: ...
    def leave_out_rare(self, longest: int) -> None: ...
    def preload(self) -> None: ...
