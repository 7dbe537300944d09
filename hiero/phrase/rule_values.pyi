from collections.abc import Sequence

from hiero.decode.system import RuleTable

class RuleValues:
    def __init__(self, tables: Sequence[RuleTable], names: Sequence[str]) -> None: ...
