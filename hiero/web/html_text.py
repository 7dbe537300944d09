"""Translating the text of an HTML fragment. Its markup is copied, and nothing that is translated becomes markup."""

import re
from collections.abc import Iterator
from html import escape, unescape
from html.parser import HTMLParser

from hiero.core.errors import HieroError
from hiero.documents.passage import OBJECT, Mark, Opening, Passage, Script
from hiero.documents.translating import PassageTranslator

_INLINE = {
    "a", "abbr", "b", "bdi", "bdo", "cite", "code", "del", "dfn", "em", "font", "i", "img", "ins", "kbd", "mark", "q",
    "s", "samp", "small", "span", "strong", "sub", "sup", "time", "u", "var", "wbr",
}  # fmt: skip
_SCRIPTS = {"sub": Script.SUB, "sup": Script.SUPER}
_DEEPEST = 32  # a tag inside more than these stays where it stood in the sentence, and follows no word


class Run:
    """The text between two blocks, with its inline tags as marks. A tag without its partner is a point."""

    def __init__(self) -> None:
        self._written, self._passage = "", Passage("HTML")
        self._tags: dict[Mark, tuple[str, str]] = {}  # before and after the text
        self._open: list[tuple[str, Mark]] = []

    def add(self, written: str, name: str, keeps_lines: bool) -> None:
        """Text if `name` is empty, and otherwise a tag."""
        self._written += written
        passage = self._passage
        if not name:
            (passage.add_text if keeps_lines else passage.add_wrapped_text)(unescape(written))
        elif self._open and name == f"/{self._open[-1][0]}":
            passage.close(mark := self._open.pop()[1])
            self._tags[mark] = self._tags[mark][0], written
        else:
            mark = passage.open(Mark(0, 0, replaces=name == "img", script=_SCRIPTS.get(name, Script.NONE)))
            self._tags[mark] = written, ""
            if mark.replaces:
                passage.add_text(OBJECT)
                passage.close(mark)
            elif name in _INLINE - {"wbr"} and len(self._open) < _DEEPEST:
                self._open.append((name, mark))

    def translated(self, translator: PassageTranslator) -> str:
        content, changed, _ = translator(self._passage).translated
        pieces = (
            escape(item, quote=False) if isinstance(item, str) else self._tags[item.mark][not isinstance(item, Opening)]
            for item in content
        )
        return "".join(pieces) if changed else self._written


class HtmlText(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._events: list[tuple[int, str]] = []  # where each starts, and its name: "b", "/b", "!" or, for text, ""
        try:
            self.feed(source)
            self.close()
        except AssertionError:  # how the parser refuses an unknown <![section]>
            raise HieroError(f"The HTML cannot be read at line {self.getpos()[0]}. Mend the markup there.") from None
        self._parts: list[str | Run] = []
        ends = [start for start, _ in self._events[1:]] + [len(source)] * bool(self._events)
        keeps_lines = False
        for (start, name), end in zip(self._events, ends, strict=True):
            keeps_lines = {"pre": True, "/pre": False}.get(name, keeps_lines)
            if name and name.removeprefix("/") not in _INLINE:
                self._parts.append(source[start:end])
                continue
            if not (self._parts and isinstance(run := self._parts[-1], Run)):
                self._parts.append(run := Run())
            run.add(source[start:end], name, keeps_lines)

    def _note(self, name: str) -> None:
        line, column = self.getpos()
        self._events.append((self._line_starts[line - 1] + column, name))

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._note(tag)

    def handle_endtag(self, tag: str) -> None:
        self._note(f"/{tag}")

    def handle_data(self, data: str) -> None:
        self._note("!" if self.cdata_elem in ("script", "style") else "")

    def handle_comment(self, data: str) -> None:
        self._note("!")

    handle_startendtag = handle_starttag
    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    @property
    def runs(self) -> list[Run]:
        return [part for part in self._parts if isinstance(part, Run)]

    def filled(self, translations: Iterator[str]) -> str:
        """The fragment, with the next translation in place of each run."""
        return "".join(next(translations) if isinstance(part, Run) else part for part in self._parts)
