"""HTML in which text stays text: whatever `tag` did not make itself is escaped."""

from collections.abc import Iterable
from html import escape
from typing import TypeAlias


class Html(str):
    """Markup that is safe to show as it stands."""

    __slots__ = ()


Content: TypeAlias = "str | Iterable[Content] | None"


def join(*content: Content) -> Html:
    return Html("".join(map(_markup, content)))


def _markup(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Html) else escape(content)
    return join(*content) if content else ""


def tag(name: str, *content: Content, **attributes: object) -> Html:
    """`tag("p.note", "a < b", data_rule=1)` is `<p class="note" data-rule="1">a &lt; b</p>`. None is left out."""
    element, *classes = name.split(".")
    listed = {"class": " ".join(classes) or None, **attributes}
    written = "".join(
        f' {key.replace("_", "-")}="{escape(str(value))}"' for key, value in listed.items() if value is not None
    )
    return Html(f"<{element}{written}>{join(*content)}</{element}>")
