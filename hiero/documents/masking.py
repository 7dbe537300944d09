"""Hiding from the translator what plain text would falsify, and putting it back.

10<sup>-3</sup> as plain text is a range. So a superscript of digits is written in Unicode's own, which the recognisers
understand, and any other formula that would not be copied as it stands gives way to a stand-in, as objects do.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import count, product
from string import ascii_lowercase
from typing import NamedTuple

from hiero.documents.passage import OBJECT, Mark, Script
from hiero.model.translator import Translator
from hiero.text.normalize import fold_width, tidy
from hiero.text.spans import RawSpans, Span
from hiero.text.tokenizer import CJK, has_cjk

_RAISED = dict(zip("0123456789+-０１２３４５６７８９＋－−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻" * 2 + "⁻⁻", strict=True))
_UNSEEN = "\u200b"  # the translator passes over it
_IN_FORMULA = re.compile(rf"[^\s{CJK}、。，；：！？“”「」『』【】]").match
_LONGEST_GUESS = 6  # characters in a tag of unknown meaning that may be a sub- or superscript
_LONGEST_SIDE = 60  # characters of a formula before a script, and after it


class Copy(NamedTuple):
    """Characters of the source that stand in the translation as they are."""

    source: Span
    start: int


def is_script(mark: Mark, text: str) -> bool:
    """Whether the mark belongs to its very characters, and not to their meaning."""
    content = text[mark.start : mark.end]
    if mark.script is Script.NONE or not content.strip() or has_cjk(content):
        return False
    if mark.script is not Script.UNKNOWN:
        return True
    before = text[mark.start - 1 : mark.start]
    follows = (before.isalnum() or before in (")", "]")) and not has_cjk(before)
    return follows and len(content) <= _LONGEST_GUESS


def _formula(text: str, script: Span) -> Span:
    """The script with the letters, digits and signs that it touches."""
    start, end = script
    while start > max(script.start - _LONGEST_SIDE, 0) and _IN_FORMULA(text, start - 1):
        start -= 1
    while end < min(script.end + _LONGEST_SIDE, len(text)) and _IN_FORMULA(text, end):
        end += 1
    while end > script.end and (text[end - 1] in ",.;:!?(（" or _unpaired(text[start:end], ")）", "(（", -1)):
        end -= 1
    while start < script.start and (text[start] in ",;:)）" or _unpaired(text[start:end], "(（", ")）", 0)):
        start += 1
    return Span(start, end)


def _unpaired(text: str, these: str, those: str, edge: int) -> bool:
    return text[edge] in these and sum(map(text.count, these)) > sum(map(text.count, those))


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
        else:
            merged.append(Span(start, end))
    return merged


def _names(text: str) -> Iterator[str]:
    """Words that any model takes for code, and that are not in the text."""
    folded = fold_width(tidy(text)).lower()
    stem = next(stem for length in count(1) if (stem := "x" + "Q" * length).lower() not in folded)
    return (
        stem + "".join(letters) + "Z" for size in count(1) for letters in product(ascii_lowercase[:-1], repeat=size)
    )


class _Shifts:
    """Where places move to when stretches of a text are replaced."""

    def __init__(self) -> None:
        self._old, self._new = [Span(0, 0)], [Span(0, 0)]

    def add(self, old: Span, new: Span) -> None:
        self._old.append(old)
        self._new.append(new)

    def _moved(self, place: int) -> int:
        last = bisect_right(self._old, place, key=lambda span: span.start) - 1
        old, new = self._old[last], self._new[last]
        return new.start if place < old.end else new.end + place - old.end

    def __call__(self, span: Span) -> Span:
        return Span(*map(self._moved, span))


class Restored(NamedTuple):
    """A translation with the hidden text in the place of its stand-ins."""

    text: str
    copies: list[Copy]
    moved: _Shifts  # from the translation as it was


class Masked:
    """`text` is what to translate of `line`. `shown` is as long as the line, and has its superscripts raised."""

    def __init__(self, line: str, scripts: Sequence[tuple[Span, Script]], translator: Translator) -> None:
        self.line = self.shown = self.text = line
        self._hidden: dict[str, Span] = {}
        self.in_line = _Shifts()  # from `text`
        if not scripts and OBJECT not in line:
            return
        characters = list(line.replace(OBJECT, _UNSEEN))
        stored = translator.stored_spans("".join(characters))  # the memory has no markup either
        scripts = [(span, kind) for span, kind in scripts if not _within(span, stored)]
        raised = {span for span, kind in scripts if kind is Script.SUPER and all(map(_RAISED.get, span.of(line)))}
        for start, end in raised:
            characters[start:end] = map(_RAISED.__getitem__, line[start:end])
        self.shown = "".join(characters)
        code, valued = self._entities(translator)
        unsafe = [
            span for span, _ in scripts if not (_within(span, code) or (span in raised and _within(span, valued)))
        ]
        objects = [Span(*match.span()) for match in re.finditer(OBJECT, line)]
        hidden = [*(_formula(line, span) for span in unsafe), *(span for span in objects if not _within(span, stored))]
        self.text, done = "", 0
        for span, name in zip(_merged(hidden), _names(line), strict=False):
            self.text += self.shown[done : span.start] + name
            self._hidden[name], done = span, span.end
            self.in_line.add(Span(len(self.text) - len(name), len(self.text)), span)
        self.text += self.shown[done:]

    def _entities(self, translator: Translator) -> tuple[list[Span], list[Span]]:
        """Those that are copied, and those that are written by value."""
        raw, text = RawSpans(self.shown), translator.text
        found = text.matcher.recogniser.find(fold_width(tidy(self.shown))) if text.options.entities else []
        spans = [(entity.kind, raw(Span(entity.start, entity.end))) for entity in found]
        valued = ("number", "quantity", "range", "percent")
        return [span for kind, span in spans if kind == "code"], [span for kind, span in spans if kind in valued]

    def restored(self, translation: str) -> Restored:
        text, copies, moved, done = "", [], _Shifts(), 0
        for match in re.finditer("xQ+[a-y]+Z", translation) if self._hidden else ():
            if hidden := self._hidden.get(match[0]):
                text += translation[done : match.start()]
                copies.append(Copy(hidden, len(text)))
                text, done = text + fold_width(hidden.of(self.line)), match.end()
                moved.add(Span(*match.span()), Span(copies[-1].start, len(text)))
        return Restored(text + translation[done:], copies, moved)


def _within(span: Span, others: Sequence[Span]) -> bool:
    """`others` are in order, and do not overlap."""
    last = bisect_right(others, span.start, key=lambda other: other.start) - 1
    return last >= 0 and span.end <= others[last].end
