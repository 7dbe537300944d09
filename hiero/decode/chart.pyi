from hiero.decode.context import Placer
from hiero.decode.rule_scorer import RuleScorer
from hiero.decode.system import System

class Chart:
    def __init__(self, rules: RuleScorer, placer: Placer, system: System) -> None: ...
