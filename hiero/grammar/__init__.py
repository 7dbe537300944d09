"""Translation rules: extraction, scoring, storage and look-up."""

from hiero.grammar.features import DEFAULT_WEIGHTS
from hiero.grammar.files import load_grammar, save_packed, save_text
from hiero.grammar.index import CorpusIndex
from hiero.grammar.limits import Limits

__all__ = ["DEFAULT_WEIGHTS", "CorpusIndex", "Limits", "load_grammar", "save_packed", "save_text"]
