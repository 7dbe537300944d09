"""Translating one passage: line by line, with its marks put on the translation."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hiero.checks.sentences import Checked, SentenceChecker
from hiero.documents.masking import Masked, is_script
from hiero.documents.nesting import nested
from hiero.documents.passage import OBJECT, Mark, Passage, Script, Translated
from hiero.documents.projection import Cover, Source, Target, project
from hiero.documents.stored_links import borrowed_links
from hiero.model.result import Link, Result
from hiero.model.translator import Translator
from hiero.text.languages import UNSPACED
from hiero.text.spans import Span
from hiero.text.tokenizer import CJK

# Between tabs and breaks, without the space round it, and without objects that follow its last sentence.
_LINES = re.compile(rf"\S(?:[^\n\t]*[。！？](?=[ {OBJECT}]*(?:[\n\t]|$))|[^\n\t]*\S|)").finditer
_UNSPACED_TEXT = re.compile(f"[{CJK}、-〿！-～ｦ-ﾟ]").search
_ANY_TEXT = re.compile(r"[^\W_]").search


class Outcome(NamedTuple):
    translated: Translated
    sentences: list[Checked]
    unplaced: list[str]  # the text of marks that nothing in the translation has


class _Line(NamedTuple):
    text: str
    covers: list[Cover]
    ends: list[tuple[int, int]]  # what stands after this place of the source goes after that place of the translation
    sentences: list[Checked]
    stored: bool


def _covers(passage: Passage) -> list[Cover]:
    changes: dict[int, set[int]] = {}
    for number, mark in enumerate(passage.marks):
        for edge in (mark.start, mark.end) if mark.end > mark.start else ():
            changes.setdefault(edge, set()).add(number)
    covers, cover = list[Cover](), frozenset[int]()
    for edge in [*sorted(changes), len(passage.text)]:
        covers += [cover] * (edge - len(covers))
        cover = cover.symmetric_difference(changes.get(edge, ()))
    return covers


class PassageTranslator:
    """Any number of threads may share it. Without a `checker`, no sentence is checked."""

    def __init__(self, translator: Translator, checker: SentenceChecker | None) -> None:
        self._translator, self._checker = translator, checker
        self._needs_translating = _UNSPACED_TEXT if translator.source_language in UNSPACED else _ANY_TEXT

    def __call__(self, passage: Passage) -> Outcome:
        source, marks, source_covers = passage.text, passage.marks, _covers(passage)
        scripts = {number for number, mark in enumerate(marks) if is_script(mark, source)}
        literal = scripts | {number for number, mark in enumerate(marks) if mark.replaces}
        text, covers, ends, lines, done = "", list[Cover](), [(0, 0)], list[_Line](), 0
        edges = sorted(edge for mark in marks for edge in (mark.start, mark.end))
        spans = [Span(*match.span()) for match in _LINES(source) if self._needs_translating(match[0])]
        for span in [*spans, Span(len(source), len(source))]:
            ends += [(place, len(text) + place - done) for place in range(done, span.start + 1)]
            text += source[done : span.start]
            covers += source_covers[done : span.start]
            if span.end > span.start:
                own = source_covers[span.start : span.end]
                numbers = frozenset().union(*set(own))
                line = self._line(passage, span, own, [marks[n] for n in numbers & scripts], numbers & literal, edges)
                ends += [(span.start + ours, len(text) + theirs) for ours, theirs in line.ends]
                text, done = text + line.text, span.end
                covers += line.covers
                lines.append(line)
        anchors = {n: ends[bisect_right(ends, m.start, key=lambda end: end[0]) - 1][1] for n, m in enumerate(marks)}
        content, lost = nested(text, covers, marks, anchors)
        translated = Translated(content, bool(lines), all(line.stored for line in lines))
        unplaced = [part for mark in lost if any(map(str.isalnum, part := source[mark.start : mark.end]))]
        return Outcome(translated, [checked for line in lines for checked in line.sentences], unplaced)

    def _line(
        self, passage: Passage, span: Span, covers: list[Cover], scripts: list[Mark], literal: Cover, edges: list[int]
    ) -> _Line:
        line = span.of(passage.text)
        clipped: list[tuple[Span, Script]] = [
            (Span(max(mark.start, span.start), min(mark.end, span.end)).moved(-span.start), mark.script)
            for mark in scripts
        ]
        masked = Masked(line, clipped, self._translator)
        result = self._translator.detail(masked.text)
        restored = masked.restored(result.text)
        checked = self._checker(result, passage.place, lambda text: masked.restored(text).text) if self._checker else []
        is_stored = all(result.stored)
        if not passage.marks:
            return _Line(restored.text, [frozenset()] * len(restored.text), [], checked, is_stored)
        inside = edges[bisect_right(edges, span.start) : bisect_right(edges, span.end)]
        sentences, links = (
            [Link(masked.in_line(ours), restored.moved(theirs)) for ours, theirs in found]
            for found in (
                [part[:2] for part in result.parts],
                self._links(result, masked, [edge - span.start for edge in inside]),
            )
        )
        source = Source(line, masked.shown, covers, literal)
        text, projected = project(source, Target(restored.text, sentences, links, restored.copies))
        ends = {ours.end: theirs.end for ours, theirs in sorted(links, key=lambda link: link.target.end)}
        ends |= {ours.start: theirs.start for ours, theirs in sentences}
        ends |= {ours.end: theirs.end for ours, theirs in sentences}
        return _Line(text, projected, sorted(ends.items()), checked, is_stored)

    def _links(self, result: Result, masked: Masked, edges: Sequence[int]) -> Iterator[Link]:
        """A stored sentence is decoded for its links only if a mark starts or ends inside it."""
        parts = [part for part in result.parts if part.stored]
        whole = {part.source.end for part in parts}
        yield from (link for link in result.links if link.source.end not in whole)
        for part in parts:
            start, end = masked.in_line(part.source)
            if bisect_right(edges, start) < bisect_right(edges, end - 1):
                draft = self._translator.detail(part.source.of(result.source), memory=False)
                for ours, theirs in borrowed_links(draft, part.target.of(result.text)):
                    yield Link(ours.moved(part.source.start), theirs.moved(part.target.start))
