from collections.abc import Iterable

from hiero.grammar.records import RuleStream
from hiero.grammar.source import RuleSource
from hiero.grammar.symbols import RuleView, Symbols

def sentence_rules(source: RuleSource, words: Iterable[str], max_span: int = 15) -> tuple[RuleStream, Symbols]: ...
def spell_rules(rules: RuleStream, symbols: Symbols) -> list[RuleView]: ...
