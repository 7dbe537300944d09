"""Tags typed into a line. They are lifted out, so that the line reads as it would without them, and then put back.

A tag that may be a word of the sentence (<stdin>), or that is a part of a formula, stays in the line as code.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from hiero.text.entities.entity import Entity
from hiero.text.spans import Span, Written

_NAME = re.compile(r"</?([\w:.-]+)")
_BLOCKS = re.compile("p|div|[ou]l|li|d[dlt]|t[dhr]|table|h[1-6r]|br|title|blockquote")
_SCRIPTS = ("sub", "sup")
_STYLES = ("a", "b", "i", "u", "em", "strong", "span", "font")
_SENTENCE_END = re.compile('[.!?。]["”’)」』]* ?$')
_MOST_TAGS = 200  # in a line that has more, all are code


@dataclass
class _Element:
    """A pair of tags with the elements inside it, or a lone tag."""

    tags: list[Entity]
    children: list["_Element"] = field(default_factory=list)


def _name(tag: Entity) -> str:
    return _NAME.findall(tag.text)[0].lower()


def _pairs(tags: Sequence[Entity]) -> Iterator[list[Entity]]:
    """The well-nested pairs that mark up a part of a sentence."""
    opened: list[Entity] = []
    for tag in tags:
        if _BLOCKS.fullmatch(_name(tag)) or _name(tag) in _SCRIPTS or tag.text.endswith("/>"):
            continue
        if tag.text[1] != "/":
            opened.append(tag)
        elif partners := [place for place, other in enumerate(opened) if _name(other) == _name(tag)]:
            yield [opened[partners[-1]], tag]
            del opened[partners[-1] :]


def _between_sentences(text: str, tags: Sequence[Entity]) -> Iterator[Entity]:
    """Those that are plainly markup, and stand before, between or after the sentences."""
    before, done = "", 0
    for tag in tags:
        before, done = before + text[done : tag.start], tag.end
        is_markup = _BLOCKS.fullmatch(_name(tag)) or _name(tag) in _STYLES or re.search("^</|/>$|=", tag.text)
        is_last = tag.text[1] == "/" and re.fullmatch("(?: ?</[^<>]*>)*", text[done:])
        if is_markup and _name(tag) not in _SCRIPTS and (is_last or not before.strip() or _SENTENCE_END.search(before)):
            yield tag


class Markup:
    """`text` is the tidy `line` without its `elements`, each of which is a pair of tags or a lone one."""

    def __init__(self, line: str, elements: Sequence[list[Entity]]) -> None:
        lone = {tags[0].start for tags in elements if len(tags) == 1}
        lifted = {place for tags in elements for tag in tags for place in range(tag.start, tag.end)}
        self.text, self.places = "", list[int]()  # for each character of the text, its place in the line
        for place, character in enumerate(line):
            kept = " " if place in lone else "" if place in lifted else character
            if kept and (kept != " " or self.text[-1:].strip()):
                self.text += kept
                self.places.append(place)
        self.text = self.text.rstrip()
        self._root = _Element([])
        path = [self._root]
        for tags in sorted(elements, key=lambda tags: tags[0].start):
            while len(path) > 1 and path[-1].tags[-1].end <= tags[0].start:
                path.pop()
            path[-1].children.append(element := _Element(tags))
            path.append(element)

    def place_of(self, tag: Entity) -> int:
        """Where in `text` it stood."""
        return min(bisect_left(self.places, tag.start), len(self.text))

    def cuts(self, span: Span) -> bool:
        """Whether a tag stood inside this part of `text`."""
        return span.end > span.start and self.places[span.end - 1] - self.places[span.start] >= span.end - span.start

    def restored(self, written: Written, sentences: Sequence[Span]) -> Written:
        """The translation of `text`, with each pair round the words that translate what it held."""
        wholes = list(zip(sentences, written.spans, strict=True))

        def extent(element: _Element) -> Span:
            start, end = self.place_of(element.tags[0]), self.place_of(element.tags[-1])
            held = [theirs for ours, theirs in wholes if start <= ours.start and ours.end <= end]
            held += [theirs for ours, theirs in written.links if max(start, ours.start) < min(end, ours.end)]
            if held:
                return Span(min(span.start for span in held), max(span.end for span in held))
            following = [theirs.start for ours, theirs in wholes if 0 <= ours.start - start <= 1]
            if following and (len(element.tags) == 1 or not start):
                return Span(following[0], following[0])
            earlier = ((ours.end, theirs.end) for ours, theirs in (*written.links, *wholes) if ours.end <= start)
            return Span(*[max(earlier, default=(0, 0))[1]] * 2)

        def placed(parent: _Element, low: int, high: int) -> Iterator[tuple[int, str]]:
            for (start, end), element in sorted(((extent(e), e) for e in parent.children), key=lambda item: item[0]):
                start = min(max(start, low), high)
                low = min(max(end, start), high)
                yield start, element.tags[0].text
                yield from placed(element, start, low)
                yield from ((low, tag.text) for tag in element.tags[1:])

        return _inserted(written, list(placed(self._root, 0, len(written.text))))


def _inserted(written: Written, tags: list[tuple[int, str]]) -> Written:
    places, shifts = [place for place, _ in tags], [0, *accumulate(len(tag) for _, tag in tags)]

    def moved(span: Span) -> Span:
        start = span.start + shifts[bisect_right(places, span.start)]
        return Span(start, max(span.end + shifts[bisect_left(places, span.end)], start))

    text = written.text
    for place, tag in reversed(tags):
        text = text[:place] + tag + text[place:]
    return Written(text, [(ours, moved(theirs)) for ours, theirs in written.links], list(map(moved, written.spans)))


def lift_markup(line: str, find: Callable[[str], list[Entity]]) -> Markup | None:
    """The markup of a tidy, width-folded line, if it has any. `find` gives the entities of a text."""
    tags = [entity for entity in find(line) if entity.kind == "tag" and entity.text[0] == "<"] if "<" in line else []
    if not 0 < len(tags) <= _MOST_TAGS:
        return None
    pairs = list(_pairs(tags))
    paired = {tag.start for pair in pairs for tag in pair}
    # A pair with no word in it, such as <script>...</script>, is what the sentence talks about.
    elements = [[a, b] for a, b in pairs if _name(a) in _STYLES or any(map(str.isalnum, line[a.end : b.start]))]
    elements += ([tag] for tag in _between_sentences(line, tags) if tag.start not in paired)
    while elements:
        markup = Markup(line, elements)
        # Without its tags, 1<b>2</b> would be twelve.
        inside = {place for entity in find(markup.text) for place in range(entity.start + 1, entity.end)}
        harmless = [tags for tags in elements if inside.isdisjoint(map(markup.place_of, tags))]
        if len(harmless) == len(elements):
            return markup if markup.text else None
        elements = harmless
    return None
