from hiero.forced.repeated import RepeatedRules
from hiero.grammar.aligned import AlignedCorpus

class PairRules:
    def __init__(
        self, corpus: AlignedCorpus, known: RepeatedRules, singleton: float, per_word: float, prune: bool
    ) -> None: ...
