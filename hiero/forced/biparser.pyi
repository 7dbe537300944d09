from hiero.forced.derivations import Derivations
from hiero.forced.pair_rules import PairRules

class Biparser:
    def __init__(self, rules: PairRules, graph: Derivations, prune: bool) -> None: ...
