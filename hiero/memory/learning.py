"""Making corrections of raw pairs: tokenising them as training would, linking their words, and noting new terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from hiero.corpus.cleaning import usable_pairs
from hiero.corpus.pipeline import TextPipeline
from hiero.grammar import CorpusIndex
from hiero.memory.corrections import Clause, Correction, coded_corpus
from hiero.memory.linking import Lexicon, relinked
from hiero.memory.new_terms import TermSpotter
from hiero.memory.pairs import StoredPair
from hiero.text.clauses import clause_pairs
from hiero.text.languages import CHINESE
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.placeholders import Pair

_PLACES = "上下中内里"  # a segmenter joins these to a word that it does not know, as in 极耳上


def _clauses(pair: StoredPair, text: TextPipeline) -> Iterator[Pair]:
    sides = fold_width(tidy(pair.source)), fold_width(tidy(pair.target))
    whole = text.matcher.pair(*sides)
    yield from clause_pairs(text.matcher, *sides, whole, text.options.max_words) if text.options.clauses else [whole]


def _written(tokens: Sequence[str], places: range) -> str:
    return "".join(" " * (token[0] == " ") + spelling(token) for token in tokens[places.start : places.stop]).strip()


def _in_mid_sentence(term: str) -> str:
    """A term that started its sentence. A lone capital is kept only if it cannot be told from a name's."""
    first, space, rest = term.partition(" ")
    return first.lower() + space + rest if first.istitle() and rest.islower() else term


def learn(pairs: Sequence[StoredPair], text: TextPipeline, index: CorpusIndex | None) -> list[Correction]:
    """Without an index to link words by, the pairs only answer for their own sentences."""
    corrections = [Correction(pair.source, pair.target, pair.origin, [], []) for pair in pairs]
    rows = [(entry, clause) for entry, pair in zip(corrections, pairs, strict=True) for clause in _clauses(pair, text)]
    lengths = np.array([[len(clause.source), len(clause.target)] for _, clause in rows], np.int64).T
    usable, _ = usable_pairs(lengths[0], lengths[1], text.options.max_words)
    rows = [row for row, kept in zip(rows, usable, strict=True) if kept]
    if not rows or index is None:
        return corrections
    sources = [" ".join(map(lookup_form, clause.source)) for _, clause in rows]
    targets = [" ".join(map(lookup_form, clause.target)) for _, clause in rows]
    lexicon = Lexicon(index, coded_corpus(sources, targets))
    spotter = TermSpotter(index, lexicon, text.sightings)
    for row, ((entry, clause), found) in enumerate(zip(rows, lexicon.align(), strict=True)):
        links = [(i, j) for i, j in found.tolist()]
        for i, j in clause.partners:
            links = relinked(links, [i], [j])
        for block in spotter.blocks(row, set(links)):
            links = relinked(links, *block)
            source, target = _written(clause.source, block.source), _written(clause.target, block.target)
            if text.source_language in CHINESE and len(source) > 2 and source[-1] in _PLACES:
                source = source[:-1]
            # A single character is too often part of something else, and a word that ends in hiragana is inflected.
            if len(source) > 1 and not "ぁ" <= source[-1] <= "ゟ":
                entry.terms.append((source, target if block.target.start else _in_mid_sentence(target)))
        entry.clauses.append(Clause(sources[row], targets[row], links))
    return corrections
