from hiero.decode.rule_scorer import RuleScorer

class KBest:
    def __init__(self, rules: RuleScorer) -> None: ...
