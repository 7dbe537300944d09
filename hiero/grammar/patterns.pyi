from collections.abc import Iterable

from hiero.grammar.aligned import AlignedCorpus
from hiero.grammar.suffixes import SuffixArray

class PatternFinder:
    def __init__(self, corpus: AlignedCorpus, suffixes: SuffixArray, words: Iterable[int], scan_limit: int) -> None: ...
