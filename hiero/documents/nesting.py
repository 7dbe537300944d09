"""From the marks on each character to well-nested content, in which a mark that may not repeat stands exactly once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from hiero.documents.passage import Closing, Mark, Opening
from hiero.documents.projection import Cover


def _best_stretch(number: int, places: list[int], covers: Sequence[Cover]) -> range:
    """The stretch in which the mark's own characters most outnumber others, and no outer mark starts or ends."""

    def outer(place: int) -> set[int]:
        return {other for other in covers[place] if other < number}

    best, best_score = range(places[0], places[0] + 1), 1
    start, score = places[0], 1
    for last, place in pairwise(places):
        score -= place - last - 1
        if score < 0 or any(outer(between) != outer(last) for between in range(last + 1, place + 1)):
            start, score = place, 0
        score += 1
        if score > best_score:
            best, best_score = range(start, place + 1), score
    return best


def nested(
    text: str, covers: list[Cover], marks: Sequence[Mark], anchors: Mapping[int, int]
) -> tuple[list[str | Opening | Closing], list[Mark]]:
    """The content, and the marks that found no text. `anchors` has the place for each mark if it has no characters."""
    places: dict[int, list[int]] = defaultdict(list)
    for place, cover in enumerate(covers):
        for number in cover:
            places[number].append(place)
    points: dict[int, list[Mark]] = defaultdict(list)
    for number, mark in enumerate(marks):
        if mark.repeats:
            continue
        if number not in places:
            points[anchors[number]].append(mark)
            continue
        stretch = _best_stretch(number, places[number], covers)
        for place in {*places[number], *stretch}:
            covers[place] = covers[place] | {number} if place in stretch else covers[place] - {number}

    content: list[str | Opening | Closing] = []
    opened: list[int] = []
    cuts = {0, len(text), *points, *(next(run) for _, run in groupby(range(len(text)), covers.__getitem__))}
    for start, end in pairwise([*sorted(cuts), len(text)]):
        path = sorted(covers[start]) if start < end else []
        while opened != path[: len(opened)]:
            content.append(Closing(marks[opened.pop()]))
        content += [event for mark in points.get(start, ()) for event in (Opening(mark), Closing(mark))]
        content += [Opening(marks[number]) for number in path[len(opened) :]]
        opened = path
        if start < end and not any(marks[number].replaces for number in path):
            content.append(text[start:end])
    return content, [mark for number, mark in enumerate(marks) if number not in places and mark.end > mark.start]
