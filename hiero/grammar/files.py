"""Loading and saving grammars, as text or packed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count, takewhile

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, is_array_file, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.parallel import ordered_map
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.features import feature_numbers
from hiero.grammar.packed import PackedGrammar, Packer
from hiero.grammar.reader import GrammarReader
from hiero.grammar.records import RuleStream
from hiero.grammar.survey import Survey
from hiero.grammar.symbols import Symbols
from hiero.grammar.writer import GrammarWriter
from hiero.text.files import StrPath, open_output, read_blocks

FORMAT = Format("grammar", 1)
UNNAMED = "PhraseModel_"
_MOSES_LOGARITHMS = (-100, 88)  # its floor, and the largest whose exponential fits a float
_FEW_FEATURES = 50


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
        rule_count = stored.array("rule_count", np.int64)
        if len(rule_count) != 1:
            raise DamagedFileError(path, "its number of rules is missing")
        grammar = PackedGrammar(stored.array("cells", np.int32), symbols, int(rule_count[0]), stored)
        given = (f"{unnamed}{place}" for place in range(len(symbols.features))) if isinstance(unnamed, str) else unnamed
        names = {f"{UNNAMED}{place}": name for place, name in enumerate(given)}
        return grammar.renamed(names.get(name, name) for name in symbols.features)
    reader, packer = GrammarReader(path, dialect, unnamed, keep_entities), Packer()
    for line, block in read_blocks(path, encoding):
        reader.read(line, block)
    return PackedGrammar(packer.pack(reader.rules, last=True), reader.symbols, packer.rule_count)


def check_grammar(grammar: PackedGrammar) -> None:
    """Read every rule, and the checksums of a packed file. Raise if anything is damaged."""
    if grammar.stored is not None:
        grammar.stored.verify()
        if sum(map(len, grammar.streams())) != len(grammar):
            raise DamagedFileError(grammar.stored.path, "some rules cannot be reached")


def write_packed(streams: Iterable[RuleStream], symbols: Symbols, path: StrPath) -> int:
    """Pack rules as they come, in the order of the trie. Return how many there were."""
    packer = Packer()

    def cells() -> Iterator[NDArray[np.int32]]:
        yield from (packer.pack(rules, last=False) for rules in streams)
        yield packer.pack(RuleStream(), last=True)

    def rule_count() -> Iterator[NDArray[np.int64]]:
        yield np.array([packer.rule_count], np.int64)

    names = {name: words.to_array() for name, words in vars(symbols).items()}
    write_arrays(path, FORMAT, {**names, "cells": cells(), "rule_count": rule_count()}, {})
    return packer.rule_count


def write_text(
    streams: Iterable[RuleStream], writer: GrammarWriter, path: StrPath | None, threads: int | None = None
) -> int:
    """Write rules as they come. Return how many there were."""
    return write_texts(streams, [(writer, path)], threads)


def write_texts(
    streams: Iterable[RuleStream], outputs: Sequence[tuple[GrammarWriter, StrPath | None]], threads: int | None = None
) -> int:
    """Write the same rules to several files, each by its own writer."""

    def formatted(rules: RuleStream) -> tuple[int, list[bytes]]:
        return len(rules), [writer.format(rules) for writer, _ in outputs]

    rule_count = 0
    with ExitStack() as stack:
        files = [stack.enter_context(open_output(path)) for _, path in outputs]
        for size, texts in ordered_map(formatted, streams, threads, ahead=2):
            for file, text in zip(files, texts, strict=True):
                file.write(text)
            rule_count += size
    return rule_count


def save_packed(grammar: PackedGrammar, path: StrPath) -> None:
    write_packed(grammar.streams(), grammar.symbols, path)


def save_text(
    grammar: PackedGrammar,
    path: StrPath | None,
    dialect: str = "cdec",
    *,
    unnamed: Sequence[str] | None = None,
    keep_entities: bool = False,
    threads: int | None = None,
) -> list[str]:
    """Write a grammar in a dialect. Return the features that went without their names, in order.

    By default those are, for Moses, all that are common and can be probabilities; for Joshua, those that had no names.
    """
    unnamed = list(_unnamed_features(grammar, dialect.lower()) if unnamed is None else unnamed)
    feature_numbers(unnamed, tuple(grammar.symbols.features))
    writer = GrammarWriter(grammar.symbols, dialect, unnamed, keep_entities=keep_entities)
    write_text(grammar.streams(), writer, path, threads)
    return unnamed


def positional_features(symbols: Symbols) -> list[str]:
    """Those that had no names when they were read."""
    return list(takewhile(symbols.features.__contains__, (f"{UNNAMED}{place}" for place in count())))


def _unnamed_features(grammar: PackedGrammar, dialect: str) -> Iterable[str]:
    features = grammar.symbols.features
    if dialect == "joshua":
        return positional_features(grammar.symbols)
    if dialect != "moses":
        return ()
    floor, ceiling = _MOSES_LOGARITHMS
    return (
        name
        for name, (uses, lowest, highest, _) in Survey(grammar.streams(), grammar.symbols).features.items()
        if floor <= lowest <= highest <= ceiling and (len(features) <= _FEW_FEATURES or 2 * uses > len(grammar))
    )
