"""A source line and its translation, cut where their links start and end: for highlighting, and as a matrix."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from align.drawing import Matrix
from hiero.core.markup import Html, join, tag
from hiero.model.result import Result
from hiero.text.spans import Span

_MARKS = {"unknown": "The training text does not have this word", "term": "A term from the glossary or a correction"}
_WORD = re.compile(r"\w+|\S")


class _Cell(NamedTuple):
    span: Span
    links: list[int]  # their numbers


def _cells(text: str, linked: Sequence[Span], cuts: Iterable[Span] = ()) -> list[_Cell]:
    """They cover the text, in order."""
    edges = sorted({0, len(text), *(edge for span in (*linked, *cuts) for edge in span)})
    places = {edge: place for place, edge in enumerate(edges)}
    cells = [_Cell(Span(*span), []) for span in pairwise(edges)]
    for number, span in enumerate(linked):
        for cell in cells[places[span.start] : places[span.end]]:
            cell.links.append(number)
    return cells


def _both_sides(result: Result) -> tuple[list[_Cell], list[_Cell]]:
    return (
        _cells(result.source, [link.source for link in result.links], (word.span for word in result.words)),
        _cells(result.text, [link.target for link in result.links]),
    )


def linked_lines(result: Result) -> tuple[Html, Html]:
    """The two texts. Elements that share a number in `data-links` translate each other."""

    def drawn(text: str, cell: _Cell, kind: str | None) -> str:
        if not cell.links and not kind:
            return cell.span.of(text)
        links, title = " ".join(map(str, cell.links)), _MARKS.get(kind or "")
        return tag(f"span.hiero-{kind or 'linked'}", cell.span.of(text), data_links=links or None, title=title)

    source, target = _both_sides(result)
    kinds = {word.span: word.kind for word in result.words if word.kind in _MARKS}
    return (
        join(drawn(result.source, cell, kinds.get(cell.span)) for cell in source),
        join(drawn(result.text, cell, None) for cell in target),
    )


def _words(text: str, cells: Sequence[_Cell], within: Span) -> tuple[list[str], list[tuple[int, int]]]:
    """The words of one sentence, and pairs of a link's number and a word's."""
    words: list[str] = []
    links: list[tuple[int, int]] = []
    for cell in cells:
        if cell.span.end > within.start and cell.span.start < within.end:
            links += [(link, len(words)) for link in cell.links]
            start, end = max(cell.span.start, within.start), min(cell.span.end, within.end)
            words += [text[start:end]] if cell.links else _WORD.findall(text, start, end)
    return words, links


def link_matrices(result: Result) -> list[Matrix]:
    """One for each sentence."""
    matrices = []
    source_cells, target_cells = _both_sides(result)
    for part in result.parts:
        source, rows = _words(result.source, source_cells, part.source)
        target, columns = _words(result.text, target_cells, part.target)
        column_of = dict(columns)
        matrices.append(Matrix(source, target, {(row, column_of[link]) for link, row in rows if link in column_of}))
    return matrices
