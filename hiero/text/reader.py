"""A raw source line to the decoder's inputs, and a plan for putting their translations together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hiero.text.entities.entity import Entity
from hiero.text.frames import Frames, Gap
from hiero.text.languages import UNSPACED
from hiero.text.normalize import PLACEHOLDER, fold_width, lookup_form, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import HIDDEN_KINDS, Matcher, placeholder_name, substitute
from hiero.text.romanize import Romanizer
from hiero.text.sentences import SENTENCE, balanced_cuts, boundaries, cut_at
from hiero.text.tokenizer import Tokenizer, has_cjk

Arc = tuple[int, int, str, Mapping[str, float] | None]

RESEGMENTED, ROMANISED = "Resegmented", "Romanised"
ARC_WEIGHTS = {RESEGMENTED: -0.3, ROMANISED: -0.5}

_WELL_KNOWN = 3  # sightings in training, below which a word may have no usable rule
_LONGEST_PIECE = {True: 130, False: 450}  # characters, about 80 words: in unspaced text, and in spaced
_LONGEST_PART = 12  # characters in a part of an unknown word
_LONGEST_UNKNOWN = 40  # a longer word is not taken apart


class Origin(NamedTuple):
    """Where an arc comes from."""

    token: int
    whole: bool = True  # and not a part of the token, or its romanisation


@dataclass
class Piece:
    """One input of the decoder."""

    tokens: list[str]
    entities: dict[int, Entity] = field(default_factory=dict)  # by the position of the placeholder
    signs: list[tuple[int, Entity]] = field(default_factory=list)  # each with the position of the token before it
    arcs: list[Arc] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)


# Target words, entities to write as they are, and pieces to translate.
Plan = list[str | Entity | Piece]


@dataclass(frozen=True)
class Sentence:
    """A source line as it was read. It has one plan for each sentence in it."""

    plans: list[Plan]
    entities: list[Entity]

    @property
    def _pieces(self) -> list[Piece]:
        return [item for plan in self.plans for item in plan if isinstance(item, Piece)]

    @property
    def pieces(self) -> list[list[Arc]]:
        """The arcs of each lattice to translate."""
        return [piece.arcs for piece in self._pieces if piece.arcs]

    @property
    def words(self) -> list[str]:
        return [lookup_form(token) for piece in self._pieces for token in piece.tokens]


class Reader:
    """`sightings` tells how often training saw a look-up form."""

    def __init__(
        self,
        tokenizer: Tokenizer,
        matcher: Matcher,
        frames: Frames,
        sightings: Callable[[str], int],
        options: TextOptions,
    ) -> None:
        self._tokenizer, self._matcher, self._frames = tokenizer, matcher, frames
        self._sightings, self._options = sightings, options
        self._unspaced = tokenizer.language in UNSPACED
        self._romanize = Romanizer(tokenizer.language) if matcher.target.language not in UNSPACED else None

    def name_of(self, entity: Entity) -> str:
        """The entity's placeholder or, if the model hardly knows that, a common one that fits the same places."""
        name = placeholder_name(entity)
        choices = (name, "NUMBER", "CODE") if entity.numbers or entity.moment else (name, "CODE", "NUMBER")
        return next((choice for choice in choices if self._sightings("$" + choice) >= _WELL_KNOWN), name)

    def read(self, line: str, whole: bool = False) -> Sentence:
        text = fold_width(tidy(line))
        entities = self._matcher.recogniser.find(text)
        if whole or not text:
            piece = self._piece(text, entities)
            if text and not piece.arcs:  # all of it is hidden
                piece = self._piece(text, [])
            return Sentence([[piece]], entities if self._options.entities else [])
        ends = [end for end, strength in self._boundaries(text, entities) if strength == SENTENCE]
        if not ends:
            return Sentence([self._plan(text, entities)], entities)
        parts = cut_at(text, ends)
        return Sentence([self._plan(part, self._matcher.recogniser.find(part)) for part in parts], entities)

    def _boundaries(self, text: str, entities: list[Entity]) -> list[tuple[int, int]]:
        return boundaries(text, entities, self._tokenizer.abbreviations) if self._options.clauses else []

    def _plan(self, text: str, entities: list[Entity]) -> Plan:
        labels = [entity for entity in entities[:1] if entity.kind == "label" and not entity.start]
        end = len(text.rstrip("。."))
        uncuttable = {place for entity in entities for place in range(entity.start + 1, entity.end)}
        frame = self._frames.match(text, labels[0].end if labels else 0, end, uncuttable)
        if frame is None:
            return self._clauses(text, entities)
        plan: Plan = [*labels]
        for item in frame:
            if not isinstance(item, Gap):
                plan.append(item)
            elif item.label == "N":
                plan.append(Entity("code", item.start, item.end, text[item.start : item.end]))
            else:
                part = text[item.start : item.end]
                plan += self._clauses(part, self._matcher.recogniser.find(part))
        return plan + [self._mark(".")] * (end < len(text))

    def _mark(self, mark: str) -> str:
        """The target's word for a punctuation mark."""
        language = self._matcher.target.language
        if mark in ",、":
            return "、" if language == "ja" else ","
        return "。" if mark == "." and language in UNSPACED else mark

    def _clauses(self, text: str, entities: list[Entity]) -> Plan:
        longest = _LONGEST_PIECE[self._unspaced]
        places = self._boundaries(text, entities) if len(text) > longest else []
        cuts = balanced_cuts(0, len(text), [place for place in places if place[1] != SENTENCE], longest)
        if not cuts:
            return [self._piece(text, entities)]
        plan: Plan = []
        *parts, last = cut_at(text, cuts)
        for part in parts:
            # The mark is ours to write: the decoder would take it for the end of a sentence.
            clause = part[:-1].rstrip()
            plan += self._piece(clause, self._matcher.recogniser.find(clause)), self._mark(part[-1])
        return [*plan, self._piece(last, self._matcher.recogniser.find(last))]

    def _piece(self, text: str, entities: list[Entity]) -> Piece:
        entities = entities if self._options.entities else []
        tokens, places = substitute(self._tokenizer, text, entities, map(self.name_of, entities))
        piece = Piece(tokens)
        for place, entity in zip(places, entities, strict=True):
            if entity.kind not in HIDDEN_KINDS:
                piece.entities[place] = entity
            elif entity.kind != "bound":
                piece.signs.append((place - 1, entity))
        position = 0
        for place, token in enumerate(tokens):
            word = lookup_form(token)
            if self._is_foreign_name(token, word):
                piece.entities[place], word = Entity("code", 0, 0, token.lstrip()), "$CODE"
            arcs = self._alternatives(word) if self._options.alternatives and PLACEHOLDER not in token else None
            for start, end, part, features in arcs or [(0, 1, word, None)]:
                piece.arcs.append((position + start, position + end, part, features))
                piece.origins.append(Origin(place, part == word))
            position += max(arc[1] for arc in arcs) if arcs else 1
        return piece

    def _is_foreign_name(self, token: str, word: str) -> bool:
        """Whether this is an unknown Latin word in Chinese or Japanese text. Rules can place it as they place code."""
        return (
            self._unspaced
            and word.isascii()
            and word[0].isalpha()
            and self._sightings(word) < _WELL_KNOWN <= self._sightings("$CODE")
        )

    def _alternatives(self, word: str) -> list[Arc] | None:
        """A small lattice for a rare word: itself or its romanisation, and every way to build it from known words."""
        sightings = self._sightings(word)
        if sightings >= _WELL_KNOWN or not word.isalpha() or len(word) > _LONGEST_UNKNOWN:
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
