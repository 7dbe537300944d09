"""A raw source line to the decoder's inputs, and a plan for putting their translations together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from hiero.text.entities.entity import Entity
from hiero.text.frames import Frames, Gap
from hiero.text.languages import UNSPACED
from hiero.text.normalize import PLACEHOLDER, fold_width, lookup_form, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import HIDDEN_KINDS, Matcher, placeholder_name, substitute
from hiero.text.plans import Arc, Origin, Piece, Plan, Sentence, TermWords
from hiero.text.romanize import Romanizer
from hiero.text.sentences import SENTENCE, balanced_cuts, boundaries
from hiero.text.spans import Span
from hiero.text.terms import WELL_KNOWN, Term, TermFinder, TermUse
from hiero.text.tokenizer import Tokenizer, has_cjk
from hiero.text.typed_tags import lift_markup

RESEGMENTED, ROMANISED = "Resegmented", "Romanised"

_LONGEST_PIECE = {True: 130, False: 450}  # characters, about 80 words: in unspaced text, and in spaced
_LONGEST_PART = 12  # characters in a part of an unknown word
_LONGEST_UNKNOWN = 40  # a longer word is not taken apart
_MOST_TERMS_KEPT = 10_000


def arc_weights(language: str) -> dict[str, float]:
    """Where tuning starts. An unknown Japanese word is often a name, but a Chinese one is mostly a compound.

    BLEU cannot tell pinyin from a translation of the parts, so tuning alone would never learn the second.
    """
    return {RESEGMENTED: -0.3, ROMANISED: -0.5 if language == "ja" else -6.0}


class Reader:
    """`sightings` tells how often training saw a look-up form. Each of `terms` becomes one arc."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        matcher: Matcher,
        frames: Frames,
        sightings: Callable[[str], int],
        options: TextOptions,
        terms: TermFinder | None = None,
    ) -> None:
        self._terms, self._term_words = terms, lru_cache(_MOST_TERMS_KEPT)(self._words_of)
        self._tokenizer, self._matcher, self._frames = tokenizer, matcher, frames
        self._sightings, self._options = sightings, options
        self._unspaced = tokenizer.language in UNSPACED
        self._romanize = Romanizer(tokenizer.language) if matcher.target.language not in UNSPACED else None

    def name_of(self, entity: Entity) -> str:
        """The entity's placeholder or, if the model hardly knows that, a common one that fits the same places."""
        if isinstance(entity, TermUse):
            return "TERM"
        name = placeholder_name(entity)
        choices = (name, "NUMBER", "CODE") if entity.numbers or entity.moment else (name, "CODE", "NUMBER")
        return next((choice for choice in choices if self._sightings("$" + choice) >= WELL_KNOWN), name)

    def find(self, text: str) -> list[Entity]:
        """The entities and terms of tidy, width-folded text."""
        entities = self._matcher.recogniser.find(text)
        return self._terms.among(text, entities) if self._terms else entities

    def read(self, line: str, whole: bool = False) -> Sentence:
        text = fold_width(tidy(line))
        markup = lift_markup(text, self._matcher.recogniser.find) if self._options.entities and not whole else None
        return replace(self._sentence(markup.text, whole), markup=markup) if markup else self._sentence(text, whole)

    def _sentence(self, text: str, whole: bool) -> Sentence:
        found, spans = self.find(text), [Span(0, len(text))]
        entities = [entity for entity in found if not isinstance(entity, TermUse)]
        if whole or not text:
            piece = self._piece(text, 0, found)
            if text and not piece.arcs:  # all of it is hidden
                piece = self._piece(text, 0, [])
            return Sentence(text, [[piece]], spans, entities if self._options.entities else [])
        ends = [end for end, strength in self._boundaries(text, found) if strength == SENTENCE]
        if not ends:
            return Sentence(text, [self._plan(text, 0, found)], spans, entities)
        spans = list(_parts(text, ends))
        plans = [self._plan(span.of(text), span.start, self.find(span.of(text))) for span in spans]
        return Sentence(text, plans, spans, entities)

    def _boundaries(self, text: str, entities: list[Entity]) -> list[tuple[int, int]]:
        return boundaries(text, entities, self._tokenizer.abbreviations) if self._options.clauses else []

    def _plan(self, text: str, start: int, entities: list[Entity]) -> Plan:
        labels = [entity for entity in entities[:1] if entity.kind == "label" and not entity.start]
        end = len(text.rstrip("。."))
        uncuttable = {place for entity in entities for place in range(entity.start + 1, entity.end)}
        frame = self._frames.match(text, labels[0].end if labels else 0, end, uncuttable)
        if frame is None:
            return self._clauses(text, start, entities)
        plan: Plan = [replace(label, start=start, end=start + label.end) for label in labels]
        for item in frame:
            if not isinstance(item, Gap):
                plan.append(item)
            elif item.label == "N":
                plan.append(Entity("code", start + item.start, start + item.end, text[item.start : item.end]))
            else:
                part = text[item.start : item.end]
                plan += self._clauses(part, start + item.start, self.find(part))
        if not all(self._says(plan, use.term) for use in entities if isinstance(use, TermUse) and not use.term.learnt):
            return self._clauses(text, start, entities)
        return plan + [self._mark(".")] * (end < len(text))

    def _says(self, plan: Plan, term: Term) -> bool:
        """Whether a frame respects a term, which may be one of the frame's own words."""
        if any(term == used for item in plan if isinstance(item, Piece) for used, _ in item.terms.values()):
            return True
        words = " ".join(item if isinstance(item, str) else "" for item in plan)
        return any(f" {' '.join(form)} " in f" {words} " for form in self._term_words(term).forms)

    def _words_of(self, term: Term) -> TermWords:
        def words(tokenizer: Tokenizer, text: str) -> list[str]:
            return [lookup_form(token) for token in tokenizer.split(fold_width(tidy(text)))]

        return TermWords(words(self._tokenizer, term.source), [words(self._matcher.target, f) for f in term.forms])

    def _mark(self, mark: str) -> str:
        """The target's word for a punctuation mark."""
        language = self._matcher.target.language
        if mark in ",、":
            return "、" if language == "ja" else ","
        return "。" if mark == "." and language in UNSPACED else mark

    def _clauses(self, text: str, start: int, entities: list[Entity]) -> Plan:
        longest = _LONGEST_PIECE[self._unspaced]
        places = self._boundaries(text, entities) if len(text) > longest else []
        cuts = balanced_cuts(0, len(text), [place for place in places if place[1] != SENTENCE], longest)
        if not cuts:
            return [self._piece(text, start, entities)]
        plan: Plan = []
        *parts, last = _parts(text, cuts)
        for part in parts:
            # The mark is ours to write: the decoder would take it for the end of a sentence.
            clause = part.of(text)[:-1].rstrip()
            plan += self._piece(clause, start + part.start, self.find(clause)), self._mark(text[part.end - 1])
        return [*plan, self._piece(last.of(text), start + last.start, self.find(last.of(text)))]

    def _piece(self, text: str, start: int, entities: list[Entity]) -> Piece:
        entities = [entity for entity in entities if self._options.entities or isinstance(entity, TermUse)]
        tokens, places = substitute(self._tokenizer, text, entities, map(self.name_of, entities))
        piece = Piece(text, start, tokens, entities, places)
        for place, entity in zip(places, entities, strict=True):
            if isinstance(entity, TermUse):
                piece.terms[place] = entity.term, self._term_words(entity.term)
            elif entity.kind not in HIDDEN_KINDS:
                piece.entities[place] = entity
            elif entity.kind != "bound":
                piece.signs.append((place - 1, entity))
        position = 0
        for place, token in enumerate(tokens):
            word = lookup_form(token)
            if place in piece.terms:
                word = piece.terms[place][1].word
            elif self._is_foreign_name(token, word):
                piece.entities[place], word = Entity("code", 0, 0, token.lstrip()), "$CODE"
            arcs = self._alternatives(word) if self._options.alternatives and PLACEHOLDER not in token else None
            for first, last, part, features in arcs or [(0, 1, word, None)]:
                piece.arcs.append((position + first, position + last, part, features))
                piece.origins.append(Origin(place, part == word))
            position += max(arc[1] for arc in arcs) if arcs else 1
        return piece

    def _is_foreign_name(self, token: str, word: str) -> bool:
        """Whether this is an unknown Latin word in Chinese or Japanese text. Rules can place it as they place code."""
        return (
            self._unspaced
            and word.isascii()
            and word[0].isalpha()
            and self._sightings(word) < WELL_KNOWN <= self._sightings("$CODE")
        )

    def _alternatives(self, word: str) -> list[Arc] | None:
        """A small lattice for a rare word: itself or its romanisation, and every way to build it from known words."""
        sightings = self._sightings(word)
        if sightings >= WELL_KNOWN or not word.isalpha() or len(word) > _LONGEST_UNKNOWN:
            return None
        romanize = self._romanize if has_cjk(word) else None
        parts: list[Arc] = []
        for start in range(len(word)):
            shortest = 4 if not has_cjk(word[start]) else 3 if "ぁ" <= word[start] <= "ヿ" else 1
            for end in range(start + shortest, min(start + _LONGEST_PART, len(word) - (start == 0)) + 1):
                if self._sightings(word[start:end]) >= (2 if sightings else 1):
                    parts.append((start, end, word[start:end], {RESEGMENTED: 1.0}))
                elif romanize and end - start == 1:
                    parts.append((start, end, romanize(word[start]), {RESEGMENTED: 1.0, ROMANISED: 1.0}))
        parts = _on_full_paths(parts, len(word))
        if all(ROMANISED in (part[3] or ()) for part in parts):
            parts = []
        positions = {offset: place for place, offset in enumerate(sorted({0, len(word), *(part[0] for part in parts)}))}
        arcs = [(positions[start], positions[end], part, features) for start, end, part, features in parts]
        if sightings or not romanize:
            arcs.append((0, len(positions) - 1, word, None))
        if romanize and (not sightings or self._tokenizer.language == "ja"):
            arcs.append((0, len(positions) - 1, romanize(word), {ROMANISED: 1.0}))
        return arcs


def _parts(text: str, cuts: Sequence[int]) -> Iterator[Span]:
    """The spans between cuts, each of which follows a mark."""
    return (Span(start + text.startswith(" ", start), end) for start, end in pairwise([0, *cuts, len(text)]))


def _on_full_paths(arcs: list[Arc], length: int) -> list[Arc]:
    """Of arcs in order of their starts, those on some path from 0 to `length`."""
    reached, leading = {0}, {length}
    for start, end, *_ in arcs:
        if start in reached:
            reached.add(end)
    for start, end, *_ in reversed(arcs):
        if end in leading:
            leading.add(start)
    return [arc for arc in arcs if arc[0] in reached and arc[1] in leading]
