from hiero.core.ragged import Ragged
from hiero.grammar.aligned import AlignedCorpus

class InputFilter:
    def __init__(self, corpus: AlignedCorpus, sentences: Ragged, word_count: int) -> None: ...
