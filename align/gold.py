"""Links made by people, and scoring against them."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext
from align.links import contains, row_numbers
from hiero.core.ragged import Ragged


@dataclass(frozen=True)
class Gold:
    """Sentence pairs, in the word ids of the text to be aligned, with their sure and their merely possible links."""

    source: Ragged
    target: Ragged
    sure: Ragged
    possible: Ragged | None = None

    def checked(self, like: Bitext) -> "Examples":
        bitext = Bitext.checked(self.source, self.target, like.source_words, like.target_words)
        possible = self.sure if self.possible is None else self.possible
        return Examples(bitext, bitext.checked_links(self.sure), bitext.checked_links(possible))


class Examples(NamedTuple):
    bitext: Bitext
    sure: Ragged
    possible: Ragged

    def select(self, pairs: NDArray[Any]) -> Self:
        return type(self)(self.bitext.select(pairs), self.sure.select(pairs), self.possible.select(pairs))


class Scores(NamedTuple):
    """Fractions between 0 and 1. A possible link counts for precision, and only sure ones for recall."""

    precision: float
    recall: float
    f_score: float
    error_rate: float

    def __str__(self) -> str:
        return "precision {:.2f}  recall {:.2f}  F {:.2f}  AER {:.2f}".format(*(100 * value for value in self))


def link_statistics(links: Ragged, sure: Ragged, possible: Ragged | None = None) -> NDArray[np.float64]:
    """For each pair: its links, its sure gold links, its links that are sure, and those that are at least possible."""
    if len(links) != len(sure) or (possible is not None and len(possible) != len(sure)):
        raise ValueError("the links and the gold links must have the same number of rows")
    is_sure = contains(links, sure)
    allowed = is_sure if possible is None else is_sure | contains(links, possible)
    hits = [np.bincount(row_numbers(links), found, len(links)) for found in (is_sure, allowed)]
    return np.stack([links.lengths, sure.lengths, *hits], 1)


def accuracy(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """One minus the alignment error rate (Och and Ney 2003), from sums of `link_statistics`."""
    size = totals[..., 0] + totals[..., 1]
    return np.where(size > 0, (totals[..., 2] + totals[..., 3]) / np.maximum(size, 1), 1)


def score_links(links: Ragged, sure: Ragged, possible: Ragged | None = None) -> Scores:
    totals = link_statistics(links, sure, possible).sum(0)
    proposed, wanted, sure_hits, allowed_hits = totals.tolist()
    precision, recall = allowed_hits / proposed if proposed else 1.0, sure_hits / wanted if wanted else 1.0
    return Scores(precision, recall, 2 * precision * recall / (precision + recall or 1), 1 - float(accuracy(totals)))
