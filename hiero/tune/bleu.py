"""BLEU from sufficient statistics, fast enough for the inner loop of tuning. It equals sacreBLEU's."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.tune.matches import bleu_statistics

STATISTICS = 10  # columns
LENGTH, REFERENCE_LENGTH, MATCHES, NGRAMS = 0, 1, slice(2, 6), slice(6, 10)


def _encoded(lines: Iterable[str], words: Vocabulary) -> Ragged:
    return words.encode("\n".join([*lines, ""]))


def sentence_statistics(
    translations: Sequence[str], references: Sequence[str], recut: Callable[[str], str] | None = None
) -> NDArray[np.int32]:
    """A row of statistics for each translation of one sentence.

    All the text is tokenised. `recut` turns one of its words into the tokens that are to be counted instead.
    """
    words = Vocabulary()
    sides = [_encoded(lines, words) for lines in (translations, references)]
    if recut:
        pieces = _encoded(map(recut, words), Vocabulary())
        for number, side in enumerate(sides):
            cut = pieces.select(side.values)
            sides[number] = Ragged(cut.values, cut.offsets[side.offsets])
    return bleu_statistics(*sides)


def bleu(totals: NDArray[np.float64], brevity_power: float = 1.0) -> NDArray[np.float64]:
    """BLEU, from 0 to 100, for each row of summed statistics."""
    columns = np.ascontiguousarray(totals.T, np.float64)
    matches, ngrams = columns[MATCHES], columns[NGRAMS]
    defined = (matches[0] > 0) & (ngrams[-1] > 0)
    if not matches.all():  # the k-th order with no match counts as 1/2^k of one
        matches = np.where(matches == 0, 0.5 ** np.cumsum(matches == 0, axis=0), matches)
    precision = np.sqrt(np.sqrt(matches.prod(axis=0) / np.maximum(ngrams.prod(axis=0), 1)))
    brevity = np.exp(brevity_power * np.minimum(0, 1 - columns[REFERENCE_LENGTH] / np.maximum(columns[LENGTH], 1)))
    return 100 * defined * brevity * precision
