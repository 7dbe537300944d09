from hiero.decode.context import Placer
from hiero.decode.rule_scorer import RuleScorer

class CubePruner:
    def __init__(self, rules: RuleScorer, placer: Placer, score_scale: float) -> None: ...
