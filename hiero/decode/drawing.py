"""A derivation's two trees as HTML. The browser lays them out, so a long sentence wraps like text."""

import re
from collections.abc import Sequence
from pathlib import Path

from hiero.core.markup import Html, tag
from hiero.decode.steps import Node

_COLOURS = 8  # in drawing.css
_PLACEHOLDER = re.compile(r"\$[A-Z]+")


def tree_style() -> str:
    return Path(__file__).with_suffix(".css").read_text("utf-8")


def draw_word(word: str) -> Html:
    if _PLACEHOLDER.fullmatch(word):
        return tag("i.hiero-slot", word[1:].lower(), title="Stands for any such item, which is carried over exactly")
    return tag("span", word)


def draw_badge(number: int) -> Html:
    """A rule's number, in its colour."""
    return tag(f"b.hiero-badge.hiero-c{number % _COLOURS}", str(number), data_rule=number)


def _draw_side(sides: Sequence[list[str | int]], labels: Sequence[str]) -> Html:
    drawn: dict[int, Html] = {}
    for number in reversed(range(len(sides))):  # children first
        branches = [
            drawn.pop(symbol)
            if isinstance(symbol, int)
            else tag("div.hiero-branch", tag("div.hiero-stem"), tag("div.hiero-word", draw_word(symbol)))
            for symbol in sides[number]
        ]
        drawn[number] = tag(
            f"div.hiero-branch.hiero-c{number % _COLOURS}",
            draw_badge(number),
            tag("small", labels[number]) if labels[number] != "X" else None,
            tag("div.hiero-fork", branches),
            data_rule=number,
        )
    return tag("div.hiero-tree", branches)  # the root's, which stand side by side


def draw_trees(nodes: Sequence[Node]) -> Html:
    """The source tree above the target tree. A rule has the same number and colour in both."""
    labels = [node.step.label for node in nodes]
    return tag(
        "div.hiero-trees",
        tag("div.hiero-side", "Source"),
        _draw_side([node.source for node in nodes], labels),
        tag("div.hiero-side", "Translation"),
        _draw_side([node.target for node in nodes], labels),
    )
