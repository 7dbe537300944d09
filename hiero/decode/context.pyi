from collections.abc import Mapping

from hiero.decode.rule_scorer import RuleScorer
from hiero.decode.system import System

class ContextScorer: ...

class Placer:
    def __init__(self, rules: RuleScorer, system: System, weights: Mapping[str, float]) -> None: ...
