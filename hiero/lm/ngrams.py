"""A backoff model as plain arrays: what estimation and the ARPA reader give, and packing and the ARPA writer take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import Vocabulary
from hiero.lm.table import MARKERS, MAX_ORDER

UNKNOWN, START, END = range(len(MARKERS))


class Level(NamedTuple):
    """The n-grams of one length, a row each. The row of a unigram is its word."""

    prefixes: NDArray[np.int32]  # the row, one level down, of the n-gram without its last word
    words: NDArray[np.int32]  # the last word
    suffixes: NDArray[np.int32]  # the row, one level down, of the n-gram without its first word
    probabilities: NDArray[np.float32]  # log10
    backoffs: NDArray[np.float32]  # log10

    @classmethod
    def of_unigrams(cls, probabilities: NDArray[np.float32], backoffs: NDArray[np.float32]) -> Self:
        nothing = np.zeros(len(probabilities), np.int32)
        return cls(nothing, np.arange(len(probabilities), dtype=np.int32), nothing, probabilities, backoffs)


@dataclass(frozen=True, eq=False)
class Ngrams:
    words: Vocabulary  # begins with MARKERS
    levels: Sequence[Level]  # unigrams first

    def __post_init__(self) -> None:
        # Native code trusts the rows.
        if not 1 <= self.order <= MAX_ORDER or self.counts[0] != len(self.words):
            raise ValueError(f"there must be 1 to {MAX_ORDER} levels, and a unigram for each word")
        for level, shorter in zip(self.levels, [1, *self.counts], strict=False):
            if any(column.shape != level.words.shape for column in level):
                raise ValueError("the columns of a level must be equally long")
            for rows, limit in (level.prefixes, shorter), (level.suffixes, shorter), (level.words, len(self.words)):
                if len(rows) and rows.view(np.uint32).max() >= limit:
                    raise ValueError("an n-gram names a word, prefix or suffix that does not exist")

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def counts(self) -> list[int]:
        return [len(level.words) for level in self.levels]
