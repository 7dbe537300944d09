"""A derivation as a tree of rules, and as a flat outline for showing."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START


@dataclass(eq=False)
class Step:
    """One use of a rule. On its two sides a word is a string, and a gap is the number of its child."""

    label: str
    start: int  # the input positions that it spans
    end: int
    source: list[str | int]
    target: list[str | int]
    features: dict[str, float]  # what this step adds, the language model's share included
    table: int  # the rule table that it came from
    children: list["Step"] = field(default_factory=list, repr=False)  # in source order


class Node(NamedTuple):
    """An entry of an outline. On its two sides a gap is the place, in the outline, of the entry that fills it."""

    step: Step
    source: list[str | int]
    target: list[str | int]
    features: dict[str, float]


def _is_glue(step: Step) -> bool:
    return step.label.startswith(" ")  # no grammar's label can


def _side(top: Step, side: str) -> list[str | Step]:
    """A step's words and children on one side, with all glue below it dissolved."""
    symbols: list[str | Step] = []
    pending: list[str | Step] = [top]
    while pending:
        item = pending.pop()
        if isinstance(item, Step) and (item is top or _is_glue(item)):
            pending += [item.children[s] if isinstance(s, int) else s for s in reversed(getattr(item, side))]
        elif item not in (SENTENCE_START, SENTENCE_END):
            symbols.append(item)
    return symbols


def _source_side(step: Step) -> list[str | Step]:
    """Phrase-based search glues its phrases in the order of the translation."""
    symbols = _side(step, "source")
    ordered = iter(sorted((symbol for symbol in symbols if isinstance(symbol, Step)), key=lambda child: child.start))
    return [next(ordered) if isinstance(symbol, Step) else symbol for symbol in symbols]


def outline(root: Step) -> list[Node]:
    """The rules in source order, each before those in its gaps. Entry 0 is all the glue, taken as one rule."""
    places: dict[Step, int] = {}
    pending = [root]
    while pending:
        step = pending.pop()
        places[step] = len(places)
        pending += [symbol for symbol in reversed(_source_side(step)) if isinstance(symbol, Step)]
    glue = Counter(root.features)
    pending = list(filter(_is_glue, root.children))
    while pending:
        glue.update((step := pending.pop()).features)
        pending += filter(_is_glue, step.children)

    def numbered(symbols: list[str | Step]) -> list[str | int]:
        return [places[symbol] if isinstance(symbol, Step) else symbol for symbol in symbols]

    return [
        Node(step, numbered(_source_side(step)), numbered(_side(step, "target")), step.features if at else dict(glue))
        for step, at in places.items()
    ]
