from collections.abc import Sequence

from hiero.grammar.records import RuleStream
from hiero.grammar.symbols import Symbols
from hiero.text.files import StrPath

class GrammarReader:
    rules: RuleStream
    symbols: Symbols
    def __init__(self, path: StrPath, dialect: str, unnamed: str | Sequence[str], keep_entities: bool) -> None: ...
    def read(self, first_line: int, block: str) -> None: ...
