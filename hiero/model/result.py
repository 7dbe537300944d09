"""The translation of one line, with all that is known about it. Spans count the characters of the raw texts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from hiero.corpus.pipeline import TextPipeline
from hiero.decode import Decoder, Translation
from hiero.grammar.lattice import Lattice
from hiero.memory.pairs import StoredPair
from hiero.memory.store import IndexedPairs
from hiero.text.normalize import lookup_form
from hiero.text.plans import Piece, Sentence
from hiero.text.spans import RawSpans, Span, Written
from hiero.text.terms import Term

Answerer = Literal["decoder", "memory", "correction"]

# Log probabilities whose weighted sum, by the word, tells good sentences from bad on dev sets.
_EVIDENCE = {"EgivenF": 0.5, "LexEgivenF": 0.25, "LanguageModel": 0.25}


class Link(NamedTuple):
    source: Span
    target: Span


class Word(NamedTuple):
    """A token of the source that went to the decoder."""

    span: Span
    text: str
    kind: Literal["word", "unknown", "entity", "term"]  # unknown: letters that training never saw as a word
    targets: list[Span]  # empty if nothing in the output translates it


class UsedTerm(NamedTuple):
    term: Term
    source: Span
    target: Span


class Part(NamedTuple):
    """One sentence of the line, or the whole line if that was found stored."""

    source: Span
    target: Span
    answered_by: Answerer
    stored: StoredPair | None
    confidence: float


@dataclass(frozen=True, eq=False)
class Result:
    """All but the text is worked out when first asked for."""

    source: str
    sentence: Sentence
    translations: list[Translation]  # the decoder's, for each of `sentence.pieces`
    stored: Sequence[StoredPair | None]  # for each of `sentence.plans`, the pair that answered in the decoder's place
    pipeline: TextPipeline
    decoder: Decoder
    corpora: Sequence[IndexedPairs]  # behind the decoder's first tables

    def __repr__(self) -> str:
        return f"Result({self.text!r}, answered_by={self.answered_by!r})"

    @cached_property
    def text(self) -> str:
        return self.pipeline.write(self.sentence, self.translations)

    @property
    def answered_by(self) -> Answerer:
        """It is the decoder if that translated any sentence of the line. `parts` has each one."""
        answerers = set(map(_answerer, self.stored))
        return "decoder" if "decoder" in answerers else "correction" if "correction" in answerers else "memory"

    @property
    def origin(self) -> str | None:
        """Where the stored translations in the line came from."""
        return "; ".join(pair.origin for pair in self.stored if pair) or None

    @property
    def lattices(self) -> list[Lattice]:
        """What the decoder was given for each of `translations`."""
        return [Lattice(arcs) for arcs in self.sentence.pieces]

    @cached_property
    def _written(self) -> Written:
        return self.pipeline.trace(self.sentence, self.translations)

    @cached_property
    def raw_span(self) -> RawSpans:
        """Turns a span of `sentence` or of its pieces into one of `source`."""
        return self.sentence.raw_spans(self.source)

    @cached_property
    def links(self) -> list[Link]:
        """In source order. A stored translation has one link, for all of it."""
        return sorted({Link(self.raw_span(source), target) for source, target in self._written.links})

    @cached_property
    def _targets(self) -> dict[Span, list[Span]]:
        return {span: [link.target for link in links] for span, links in groupby(self.links, lambda link: link.source)}

    def _words_of(self, piece: Piece) -> list[Word]:
        words: dict[Span, Word] = {}  # 3rd is two tokens
        for place, span in enumerate(map(self.raw_span, piece.spans)):
            form = lookup_form(piece.tokens[place])
            word = Word(span, span.of(self.source), "word", self._targets.get(span, []))
            if place in piece.terms or place in piece.entities:
                word = word._replace(kind="term" if place in piece.terms else "entity")
            elif form[0].isalpha() and not self.pipeline.sightings(form):
                word = word._replace(kind="unknown")
            words.setdefault(span, word)
        return list(words.values())

    @cached_property
    def words(self) -> list[Word]:
        """In source order."""
        return sorted(word for piece in self.sentence.all_pieces for word in self._words_of(piece))

    @property
    def unknown_words(self) -> list[Word]:
        return [word for word in self.words if word.kind == "unknown"]

    @cached_property
    def terms(self) -> list[UsedTerm]:
        """The terms that the decoder was held to, from the glossary or learnt from corrections."""
        pieces = self.sentence.all_pieces
        uses = ((term, self.raw_span(piece.spans[at])) for piece in pieces for at, (term, _) in piece.terms.items())
        used = (UsedTerm(term, span, target) for term, span in uses for target in self._targets.get(span, ()))
        return sorted(used, key=lambda use: use.source)

    @cached_property
    def parts(self) -> list[Part]:
        parts, remaining = [], iter(self.translations)
        sentences = zip(self.sentence.plans, self.sentence.spans, self._written.spans, self.stored, strict=True)
        for plan, source, target, pair in sentences:
            pieces = [item for item in plan if isinstance(item, Piece) and item.arcs]
            words = [word for piece in pieces for word in self._words_of(piece)]
            confidence = _confidence([next(remaining) for _ in pieces], words)
            parts.append(Part(self.raw_span(source), target, _answerer(pair), pair, confidence))
        return parts

    @property
    def confidence(self) -> float:
        """From 0 to 1, that of the least certain sentence. It ranks translations, and is no probability."""
        return min(part.confidence for part in self.parts)

    def alternatives(self, count: int) -> list["Result"]:
        """Up to `count` other translations by the decoder, best first. Each differs from this one in one piece.

        For those of a stored sentence, ask `Translator.detail` with `memory=False`.
        """
        choices: list[tuple[float, int, Translation]] = []
        for place, lattice in enumerate(self.lattices if count > 0 else ()):
            found = self.decoder.nbest(lattice, 2 * count + 1, describe=2 * count + 1).translations
            choices += [(found[0].score - other.score, place, other) for other in found]
        results = {self.text: self}
        for _, place, other in sorted(choices, key=lambda choice: choice[0]):
            result = replace(self, translations=[*self.translations[:place], other, *self.translations[place + 1 :]])
            results.setdefault(result.text, result)
            if len(results) > count:
                break
        return list(results.values())[1:]


def _answerer(pair: StoredPair | None) -> Answerer:
    return "decoder" if pair is None else "correction" if pair.is_correction else "memory"


def _confidence(translations: Sequence[Translation], words: Sequence[Word]) -> float:
    if not words:
        return 1.0
    evidence = sum(weight * found.features.get(name, 0) for found in translations for name, weight in _EVIDENCE.items())
    length = sum(len(found.words) + 1 for found in translations)
    unknown = sum(word.kind == "unknown" for word in words)
    return math.exp(min(evidence / length, 0)) * (1 - unknown / (len(words) + 1))
