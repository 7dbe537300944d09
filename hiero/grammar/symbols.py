"""The names behind a grammar's numbers."""

from dataclasses import dataclass, field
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


class RuleView(NamedTuple):
    """A rule spelt out, for looking at. Links join words, and their positions count gaps too."""

    label: str
    source: tuple[str | Gap, ...]
    target: tuple[str | Gap, ...]
    features: dict[str, float]
    links: tuple[tuple[int, int], ...]
