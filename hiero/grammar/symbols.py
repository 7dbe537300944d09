"""The names behind a grammar's numbers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from hiero.core.errors import HieroError
from hiero.corpus.vocabulary import Vocabulary

DIALECTS = ("cdec", "moses", "joshua")


def dialect_number(dialect: str) -> int:
    if dialect.lower() not in DIALECTS:
        raise HieroError(f"Unknown dialect {dialect!r}. Use one of: {', '.join(DIALECTS)}.")
    return DIALECTS.index(dialect.lower())


@dataclass(frozen=True)
class Symbols:
    source_words: Vocabulary = field(default_factory=Vocabulary)
    target_words: Vocabulary = field(default_factory=Vocabulary)
    labels: Vocabulary = field(default_factory=Vocabulary)
    features: Vocabulary = field(default_factory=Vocabulary)


class Gap(NamedTuple):
    label: str
    number: int  # from 1, in source order


Side = tuple[str | Gap, ...]

_GAP = re.compile(r"\\*\[(?!\d+[],])[^][,]+(?:,\d+)?\]")  # [0001] is a word


def parse_side(text: str, tokenise: Callable[[str], list[str]] = str.split) -> Side:
    """Words, with `[X]` or `[X,1]` for a gap and `\\[X]` for that word. `tokenise` cuts the text between gaps."""
    side: list[str | Gap] = []
    for is_gap, tokens in groupby(text.split(), lambda token: token[0] == "[" and bool(_GAP.fullmatch(token))):
        if not is_gap:
            side += tokenise(" ".join(token[1:] if _GAP.fullmatch(token) else token for token in tokens))
        for token in tokens if is_gap else ():
            side.append(Gap(token[1:-1].partition(",")[0], 1 + sum(isinstance(symbol, Gap) for symbol in side)))
    return tuple(side)


def format_side(side: Side) -> str:
    """The inverse of `parse_side`."""
    return " ".join(
        f"[{symbol.label},{symbol.number}]" if isinstance(symbol, Gap) else "\\" * bool(_GAP.fullmatch(symbol)) + symbol
        for symbol in side
    )


class RuleView(NamedTuple):
    """A rule spelt out, for looking at. Links join words, and their positions count gaps too."""

    label: str
    source: Side
    target: Side
    features: dict[str, float]
    links: tuple[tuple[int, int], ...]
