"""BLEU from sufficient statistics, fast enough for the inner loop of tuning. It equals sacreBLEU's."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.tune.matches import ngram_matches

STATISTICS = 10  # columns
LENGTH, REFERENCE_LENGTH, MATCHES, NGRAMS = 0, 1, slice(2, 6), slice(6, 10)


def _encoded(lines: Iterable[str], words: Vocabulary) -> Ragged:
    return words.encode("\n".join([*lines, ""]))


def word_ids(
    translations: Sequence[str], references: Sequence[str], recut: Callable[[str], str] | None = None
) -> tuple[Ragged, Ragged, Vocabulary]:
    """Tokenised text as numbers. `recut` turns one of its words into the tokens that are to be counted instead."""
    if not references:
        raise ValueError("a translation needs a reference")
    words = Vocabulary()
    sides = [_encoded(lines, words) for lines in (translations, references)]
    if recut:
        uncut, words = words, Vocabulary()
        pieces = _encoded(map(recut, uncut), words)
        for number, side in enumerate(sides):
            cut = pieces.select(side.values)
            sides[number] = Ragged(cut.values, cut.offsets[side.offsets])
    return sides[0], sides[1], words


def ngram_counts(sentences: Ragged, order: int) -> NDArray[np.int64]:
    return np.maximum(sentences.lengths[:, None] - np.arange(order), 0)


def bleu_statistics(translations: Ragged, references: Ragged) -> NDArray[np.int32]:
    """A row for each translation, as in sacreBLEU: its length, the reference's, 4 counts of matches, 4 of n-grams."""
    rows, lengths = np.empty((len(translations), STATISTICS), np.int32), np.sort(references.lengths)
    rows[:, MATCHES], rows[:, NGRAMS] = ngram_matches(translations, references, 4), ngram_counts(translations, 4)
    rows[:, LENGTH] = rows[:, NGRAMS.start]
    rows[:, REFERENCE_LENGTH] = lengths[np.abs(rows[:, [LENGTH]] - lengths).argmin(axis=1)]  # the shorter, in a tie
    return rows


def sentence_statistics(
    translations: Sequence[str], references: Sequence[str], recut: Callable[[str], str] | None = None
) -> NDArray[np.int32]:
    """`bleu_statistics` of the tokenised translations of one sentence."""
    return bleu_statistics(*word_ids(translations, references, recut)[:2])


def bleu(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    """BLEU, from 0 to 100, for each row of summed statistics."""
    columns = np.ascontiguousarray(totals.T, np.float64)
    matches, ngrams = columns[MATCHES], columns[NGRAMS]
    defined = (matches[0] > 0) & (ngrams[-1] > 0)
    if not matches.all():  # the k-th order with no match counts as 1/2^k of one
        matches = np.where(matches == 0, 0.5 ** np.cumsum(matches == 0, axis=0), matches)
    precision = np.sqrt(np.sqrt(matches.prod(axis=0) / np.maximum(ngrams.prod(axis=0), 1)))
    brevity = np.exp(np.minimum(0, 1 - columns[REFERENCE_LENGTH] / np.maximum(columns[LENGTH], 1)))
    return 100 * defined * brevity * precision
