"""Translating the text of an HTML fragment. Its markup is copied, and nothing that is translated becomes markup."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape, unescape
from html.parser import HTMLParser

from hiero.model.translator import Translator

_INLINE = {
    "a", "abbr", "b", "bdi", "bdo", "cite", "code", "del", "dfn", "em", "font", "i", "img", "ins", "kbd", "mark", "q",
    "s", "samp", "small", "span", "strong", "sub", "sup", "time", "u", "var", "wbr",
}  # fmt: skip
_MARKER = re.compile(r"(</?g[0-9]+>)")


@dataclass
class Run:
    """Text between two blocks, with a marker that the translator carries over in place of each inline tag."""

    text: str = ""
    tags: dict[str, str] = field(default_factory=dict)  # by marker

    def translated(self, translator: Translator) -> str:
        tags, words = dict(self.tags), self.text.strip()
        before, _, after = self.text.partition(words) if words else (self.text, "", "")
        parts = _MARKER.split(translator.translate(" ".join(words.split())))
        written = "".join(tags.pop(part, "") or escape(part, quote=False) for part in parts)
        return before + written + "".join(tags.values()) + after


class HtmlText(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", source))]
        self._events: list[tuple[int, str]] = []  # where each starts, and its kind
        self.feed(source)
        self.close()
        self._parts: list[str | Run] = []
        ends = [start for start, _ in self._events[1:]] + [len(source)] * bool(self._events)
        for (start, kind), end in zip(self._events, ends, strict=True):
            self._add(kind, source[start:end])

    def _add(self, kind: str, written: str) -> None:
        if kind == "block":
            return self._parts.append(written)
        if not (self._parts and isinstance(run := self._parts[-1], Run)):
            self._parts.append(run := Run())
        if kind == "text":
            run.text += unescape(written)
        else:
            marker = f"<{'/' * written.startswith('</')}g{len(run.tags)}>"
            run.text, run.tags[marker] = run.text + marker, written

    def _note(self, kind: str) -> None:
        line, column = self.getpos()
        self._events.append((self._line_starts[line - 1] + column, kind))

    def handle_starttag(self, tag: str, attrs: object = None) -> None:
        self._note("inline" if tag in _INLINE else "block")

    def handle_data(self, data: str) -> None:
        self._note("block" if self.cdata_elem in ("script", "style") else "text")

    def handle_comment(self, data: str) -> None:
        self._note("block")

    handle_endtag = handle_startendtag = handle_starttag
    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]

    @property
    def runs(self) -> list[Run]:
        return [part for part in self._parts if isinstance(part, Run)]

    def filled(self, translations: Iterator[str]) -> str:
        """The fragment, with the next translation in place of each run."""
        return "".join(next(translations) if isinstance(part, Run) else part for part in self._parts)
