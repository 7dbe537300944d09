from collections.abc import Sequence
from typing import Literal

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
        layout: Literal["rules", "phrases", "values"] = "rules",
    ) -> None: ...
    def format(self, rules: RuleStream) -> bytes: ...
