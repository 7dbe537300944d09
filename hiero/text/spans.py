"""Keeping track of which characters of a raw line a token stands for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hiero.text.entities.entity import Entity
from hiero.text.normalize import COMBINING, tidy
from hiero.text.placeholders import HIDDEN_KINDS

_UNITS = re.compile(rf"(?:[\uff61-\uff9f][\uff9e\uff9f]?|\S)[{COMBINING}]*|.", re.DOTALL).finditer


class Span(NamedTuple):
    """The characters `text[start:end]`."""

    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def moved(self, offset: int) -> "Span":
        return Span(self.start + offset, self.end + offset)


class Written(NamedTuple):
    text: str
    links: list[tuple[Span, Span]]  # from the source text to `text`
    spans: list[Span]  # of the translation of each sentence


def token_spans(text: str, tokens: Sequence[str], entities: Sequence[Entity], places: Sequence[int]) -> list[Span]:
    """Where in `text` each token of `substitute` stands."""
    spans: list[Span] = []
    done = 0
    for place, entity in [*zip(places, entities, strict=True), (len(tokens), None)]:
        for token in tokens[len(spans) : place]:
            start = done + text.startswith(" ", done)
            done = start + len(token.lstrip(" "))
            spans.append(Span(start, done))
        if entity:
            count = 0 if entity.kind in HIDDEN_KINDS else 1 + bool(entity.suffix or entity.kind == "year")
            spans += [Span(entity.start, entity.end)] * count
            done = entity.end
    return spans


class RawSpans:
    """Turns a span of `tidy(line)`, or of just its characters at `places`, into the span of `line` that it is from."""

    def __init__(self, line: str, places: Sequence[int] = ()) -> None:
        self._places = places
        self._units: list[tuple[int, int]] | None = None
        if tidy(line) == line:
            return
        self._units, space = [], None
        for unit in _UNITS(line):
            written = tidy(f"|{unit[0]}|")[1:-1]
            if written == " ":
                space = unit.span()
            elif written:
                self._units += [space] if space and self._units else []
                self._units += [unit.span()] * len(written)
                space = None

    def __call__(self, span: Span) -> Span:
        if self._places:
            span = Span(self._places[span.start], self._places[span.end - 1] + 1)
        if not self._units:
            return span
        last = len(self._units) - 1
        return Span(self._units[min(span.start, last)][0], self._units[min(span.end - 1, last)][1])
