"""Writing a derivation. It is as deep as its line is long, so nothing here recurses."""

import re

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode import Step

_SYNTAX = re.compile(r"[()\\]|^\|\|\|$")


def _escaped(token: str) -> str:
    return _SYNTAX.sub(r"\\\g<0>", token.strip())


def format_tree(root: Step) -> str:
    """`(X{0-3} (X{2-3} b) of (X{0-1} a))`: the target side, with each rule's label and source span."""
    parts: list[str] = []
    pending: list[Step | str] = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        parts.append(f" ({_escaped(item.label)}{{{item.start}-{item.end}}}")
        pending.append(")")
        for symbol in reversed(item.target):
            if isinstance(symbol, int):
                pending.append(item.children[symbol])
            elif symbol not in (SENTENCE_START, SENTENCE_END):
                pending.append(f" {_escaped(symbol)}")
    return "".join(parts)[1:]


def list_steps(root: Step) -> list[dict[str, object]]:
    """The rules, the root first. On their sides a gap is the place, in this list, of the rule that fills it."""
    steps = [root]
    rows: list[dict[str, object]] = []
    for step in steps:
        source, target = (
            [len(steps) + symbol if isinstance(symbol, int) else symbol for symbol in side]
            for side in (step.source, step.target)
        )
        features = {name: value for name, value in step.features.items() if name.strip()}
        rows.append(
            {
                "label": step.label.strip(),
                "span": [step.start, step.end],
                "source": [symbol for symbol in source if symbol not in (SENTENCE_START, SENTENCE_END)],
                "target": [symbol for symbol in target if symbol not in (SENTENCE_START, SENTENCE_END)],
                "features": features,
            }
        )
        steps += step.children
    return rows
