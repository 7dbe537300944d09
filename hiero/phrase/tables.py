"""Moses's reordering table, of the type `wbe-msd-bidirectional-fe`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hiero.core.errors import HieroError, InputError
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.features import ORIENTATIONS
from hiero.grammar.files import load_grammar
from hiero.grammar.packed import PackedGrammar, Packer
from hiero.grammar.records import RuleStream
from hiero.phrase.joining import OrientationJoiner
from hiero.text.files import StrPath


def load_reordering_table(path: StrPath, encoding: str = "utf-8", *, keep_entities: bool = False) -> PackedGrammar:
    """As text, or packed like a Moses grammar."""
    table = load_grammar(path, "moses", encoding, keep_entities=keep_entities)
    if len(table.feature_names) != len(ORIENTATIONS):
        problem = f"it has {len(table.feature_names)} values for a phrase pair, not {len(ORIENTATIONS)}"
        raise InputError(path, None, problem, "Give an msd-bidirectional-fe reordering table")
    return table


def with_orientations(
    phrases: PackedGrammar, reordering: PackedGrammar, respell: Callable[[str], str] = str
) -> PackedGrammar:
    """The phrase table, in memory, with the features ORIENTATIONS on each pair that the reordering table has.

    A word of the reordering table that the phrase table lacks is sought again as `respell` gives it.
    """

    def ids(known: Vocabulary, words: Vocabulary) -> list[int]:
        return [known.find(word if word in known else respell(word)) for word in words]

    if any(name in phrases.symbols.features for name in ORIENTATIONS):
        raise HieroError("The phrase table has orientations of its own. Leave out the reordering table.")
    source_ids = ids(phrases.symbols.source_words, reordering.symbols.source_words)
    target_ids = ids(phrases.symbols.target_words, reordering.symbols.target_words)
    joiner, packer = OrientationJoiner(reordering, source_ids, target_ids, len(phrases.feature_names)), Packer()
    cells = [packer.pack(joiner.joined(rules), last=False) for rules in phrases.streams()]
    cells.append(packer.pack(RuleStream(), last=True))
    symbols = replace(phrases.symbols, features=Vocabulary([*phrases.symbols.features, *ORIENTATIONS]))
    return PackedGrammar(np.concatenate(cells), symbols, packer.rule_count)
