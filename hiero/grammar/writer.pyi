from collections.abc import Sequence

from hiero.grammar.records import RuleStream
from hiero.grammar.symbols import Symbols

class GrammarWriter:
    def __init__(
        self,
        symbols: Symbols,
        dialect: str,
        unnamed: Sequence[str] = (),
        counts: Sequence[str] = (),
        keep_entities: bool = False,
    ) -> None: ...
    def format(self, rules: RuleStream) -> bytes: ...
