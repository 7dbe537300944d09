"""Translation rules: extraction, scoring, storage and look-up."""

from hiero.grammar.files import load_grammar, save_packed

__all__ = ["load_grammar", "save_packed"]
