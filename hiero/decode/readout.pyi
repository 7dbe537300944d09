from hiero.decode.context import Placer
from hiero.decode.rule_scorer import RuleScorer
from hiero.decode.strategy import Strategy
from hiero.decode.system import System

class Readout:
    def __init__(
        self, rules: RuleScorer, system: System, placer: Placer | None = None, strategy: Strategy | None = None
    ) -> None: ...
