"""A paragraph as plain text with marks on it, and its translation with the same marks."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from hiero.text.tokenizer import CJK

if TYPE_CHECKING:
    from hiero.text.safe_xml import Element

OBJECT = "\ufffc"  # in the place of a picture or a formula, which the sentence treats as a word
BREAK = "\n"  # no word moves across it, or across a tab

_WRAPPED = re.compile(rf"(?<=[{CJK}、。，；：]) *[\r\n]\s*(?=[{CJK}])")
_LAYOUT = re.compile(r"(?<! ) *[\r\n\t][ \r\n\t]*")


class Script(Enum):
    NONE = auto()
    SUB = auto()
    SUPER = auto()
    UNKNOWN = auto()  # a tag that does not say what it does


@dataclass(eq=False)
class Mark:
    """What a document has on, round or in the place of `text[start:end]`. With no text, it is a point."""

    start: int
    end: int
    wrapper: "Element | None" = None  # an empty copy of it is to hold the text
    before: "list[Element]" = field(default_factory=list)
    after: "list[Element]" = field(default_factory=list)
    repeats: bool = False  # plain formatting, which may be cut in pieces. Any other mark is written exactly once.
    replaces: bool = False  # its one character only stands for it
    script: Script = Script.NONE


@dataclass(eq=False)
class Passage:
    """Of two marks on the same text, the earlier one is outside."""

    place: str  # for the check report, such as "claim 3"
    text: str = ""
    marks: list[Mark] = field(default_factory=list)

    def add_text(self, text: str | None) -> None:
        self.text += text or ""

    def add_wrapped_text(self, text: str | None) -> None:
        """Text in which line ends and tabs only lay out the file."""
        self.add_text(_LAYOUT.sub(" ", _WRAPPED.sub("", text or "")))

    def open(self, mark: Mark | None = None) -> Mark:
        """A mark that starts here. It is a point until it is closed."""
        self.marks.append(mark := mark or Mark(0, 0))
        mark.start = mark.end = len(self.text)
        return mark

    def close(self, mark: Mark, *after: "Element") -> None:
        mark.end = len(self.text)
        mark.after += after

    def add_element(self, element: "Element", character: str = "") -> Mark:
        """An OBJECT, a BREAK or, with no character, a point."""
        mark = self.open(Mark(0, 0, before=[element], replaces=bool(character)))
        self.add_text(character)
        self.close(mark)
        return mark


class Opening(NamedTuple):
    mark: Mark


class Closing(NamedTuple):
    mark: Mark


class Translated(NamedTuple):
    content: list[str | Opening | Closing]  # well nested
    changed: bool  # if not, there was nothing to translate
    stored: bool  # all of it came from the memory or the corrections


# What a format is given. The translations come in order.
Translate = Callable[[Iterable[Passage]], Iterator[Translated]]
