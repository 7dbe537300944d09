from hiero.lm.ngrams import Ngrams
from hiero.lm.table import LanguageModel

def pack(ngrams: Ngrams) -> LanguageModel: ...
