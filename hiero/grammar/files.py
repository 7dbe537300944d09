"""Loading and saving grammars, as text or packed."""

from collections.abc import Sequence

import numpy as np

from hiero.core.arrayfile import ArrayFile, Format, is_array_file, write_arrays
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.packed import PackedGrammar, Packer
from hiero.grammar.reader import GrammarReader
from hiero.grammar.symbols import Symbols
from hiero.text.files import StrPath, read_blocks

FORMAT = Format("grammar", 1)
UNNAMED = "PhraseModel_"


def load_grammar(
    path: StrPath,
    dialect: str = "cdec",
    encoding: str = "utf-8",
    *,
    unnamed: str | Sequence[str] = UNNAMED,
    keep_entities: bool = False,
) -> PackedGrammar:
    """Map a packed grammar, or read a text grammar into the same form.

    `unnamed` gives the names of values that have none: a prefix for their positions, or a list. `keep_entities` leaves
    Moses's `&amp;` and the like as they are, for use with input and a language model that are escaped too.
    """
    if is_array_file(path):
        stored = ArrayFile(path, FORMAT)
        symbols = Symbols(*(Vocabulary.load(stored, name) for name in vars(Symbols())))
        return PackedGrammar(stored.array("cells", np.int32), symbols, stored.setting("rules", int), stored)
    reader, packer = GrammarReader(path, dialect, unnamed, keep_entities), Packer()
    for line, block in read_blocks(path, encoding):
        reader.read(line, block)
    return PackedGrammar(packer.pack(reader.rules, last=True), reader.symbols, packer.rule_count)


def save_packed(grammar: PackedGrammar, path: StrPath) -> None:
    names = {name: words.to_array() for name, words in vars(grammar.symbols).items()}
    write_arrays(path, FORMAT, {**names, "cells": grammar.cells}, {"rules": len(grammar)})
