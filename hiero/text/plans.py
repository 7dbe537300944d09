"""A source line as it was read: the decoder's inputs, and plans for putting their translations together.

Spans are those of `Sentence.text`. Only the entities inside a piece count from the piece's own start.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from hiero.text.entities.entity import Entity
from hiero.text.normalize import lookup_form
from hiero.text.spans import RawSpans, Span, token_spans
from hiero.text.terms import Term
from hiero.text.typed_tags import Markup

Arc = tuple[int, int, str, Mapping[str, float] | None]

_TERM = "TERM"  # no look-up form has capitals


class TermWords(NamedTuple):
    """A term in look-up forms. Its arc's word spells all this out, so rules for that word can be cached as usual."""

    source: Sequence[str]
    forms: Sequence[Sequence[str]]

    @property
    def word(self) -> str:
        return _TERM + json.dumps(self, ensure_ascii=False, separators=(",", ":"))


def term_words(word: str) -> TermWords | None:
    """What the word on an arc stands for, if it is a term."""
    return TermWords(*json.loads(word.removeprefix(_TERM))) if word.startswith(_TERM) else None


class Origin(NamedTuple):
    """Where an arc comes from."""

    token: int
    whole: bool = True  # and not a part of the token, or its romanisation


@dataclass
class Piece:
    """One input of the decoder."""

    text: str
    start: int
    tokens: list[str]
    found: list[Entity]  # all its entities and terms...
    places: list[int]  # and the token of each
    entities: dict[int, Entity] = field(default_factory=dict)  # by the position of the placeholder
    terms: dict[int, tuple[Term, TermWords]] = field(default_factory=dict)
    signs: list[tuple[int, Entity]] = field(default_factory=list)  # each with the position of the token before it
    arcs: list[Arc] = field(default_factory=list)
    origins: list[Origin] = field(default_factory=list)

    @cached_property
    def spans(self) -> list[Span]:
        """Of each token."""
        return [span.moved(self.start) for span in token_spans(self.text, self.tokens, self.found, self.places)]


class Verbatim(NamedTuple):
    """A ready translation."""

    text: str
    span: Span


# Target words, entities to write as they are, pieces to translate, and ready translations.
Plan = list[str | Entity | Piece | Verbatim]


@dataclass(frozen=True)
class Sentence:
    """It has one plan, and one span, for each sentence in the line."""

    text: str  # tidy, width-folded and without its markup
    plans: list[Plan]
    spans: list[Span]
    entities: list[Entity]
    markup: Markup | None = None

    def raw_spans(self, line: str) -> RawSpans:
        """Turns a span of `text` into one of the `line` that was read."""
        return RawSpans(line, self.markup.places if self.markup else ())

    @property
    def all_pieces(self) -> list[Piece]:
        """With those that hold nothing for the decoder."""
        return [item for plan in self.plans for item in plan if isinstance(item, Piece)]

    @property
    def pieces(self) -> list[list[Arc]]:
        """The arcs of each lattice to translate."""
        return [piece.arcs for piece in self.all_pieces if piece.arcs]

    @property
    def words(self) -> list[str]:
        return [lookup_form(token) for piece in self.all_pieces for token in piece.tokens]
