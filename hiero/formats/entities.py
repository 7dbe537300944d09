"""Moses's entities, such as `&amp;`, in whole vocabularies."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.kenlm_feature import KnownWords
from hiero.grammar.packed import PackedGrammar

_ENTITIES = {
    "&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;", "[": "&#91;", "]": "&#93;",
}  # fmt: skip
_CHARACTERS = {entity: character for character, entity in _ENTITIES.items()}
_ENTITY = re.compile("|".join(_CHARACTERS))
_ESCAPES = str.maketrans(_ENTITIES)


def escaped(word: str) -> str:
    return word if word.startswith(" ") else word.translate(_ESCAPES)  # the markers start with a space


def unescaped(word: str) -> str:
    return _ENTITY.sub(lambda entity: _CHARACTERS[entity[0]], word)


def already_escaped(grammars: Sequence[PackedGrammar]) -> bool:
    """Whether the words hold entities, and none of the characters that Moses would misread."""
    sides = (side for grammar in grammars for side in (grammar.symbols.source_words, grammar.symbols.target_words))
    text = " ".join(word for side in sides for word in side)
    return bool(_ENTITY.search(text)) and not re.search(r"[|<\[]", text)


def spelt_like(grammar: PackedGrammar, models: Sequence[KnownWords]) -> PackedGrammar:
    """Replace the entities of a grammar, unless the language models know its words better as they are.

    Moses's users escape all their text, while a grammar that Hiero wrote for Moses is the only escaped file.
    """
    words = [word for word in grammar.symbols.target_words if _ENTITY.search(word)]
    if sum((word in model) - (unescaped(word) in model) for word in words for model in models) > 0:
        return grammar
    old = grammar.symbols
    source, target = (Vocabulary(map(unescaped, side)) for side in (old.source_words, old.target_words))
    if len(source) < len(old.source_words) or len(target) < len(old.target_words):
        return grammar  # it has both spellings of a word, so they are two words
    return PackedGrammar(grammar.cells, replace(old, source_words=source, target_words=target), len(grammar))
