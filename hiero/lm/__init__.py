"""N-gram language models: Kneser-Ney estimation, ARPA files, and the packed table that search queries.

ngrams = estimate(sentences, words, order=5)  # or read_arpa(path)
write_arpa(ngrams, "model.arpa")
pack(ngrams).save("model.lm")
load_language_model("model.lm").score(["a", "sentence"])
"""

from hiero.lm.arpa import read_arpa, write_arpa
from hiero.lm.kneser_ney import estimate
from hiero.lm.loading import load_language_model
from hiero.lm.ngrams import Ngrams
from hiero.lm.packing import pack, unpack
from hiero.lm.table import MAX_ORDER, LanguageModel, PhraseScorer

__all__ = [
    "MAX_ORDER",
    "LanguageModel",
    "Ngrams",
    "PhraseScorer",
    "estimate",
    "load_language_model",
    "pack",
    "read_arpa",
    "unpack",
    "write_arpa",
]
