from hiero.grammar.source import RuleSource

class TermRules(RuleSource):
    def __init__(self, feature: str) -> None: ...

class RespectingTerms(RuleSource):
    inner: RuleSource
    def __init__(self, inner: RuleSource) -> None: ...
