from hiero.decode.rule_scorer import RuleScorer

class CubePruner:
    def __init__(self, rules: RuleScorer, score_scale: float) -> None: ...
