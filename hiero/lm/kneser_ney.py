"""Estimating an interpolated modified Kneser-Ney model (Chen and Goodman 1998), with the same results as lmplz."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.core.workers import Workers
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm.counting import interpolate
from hiero.lm.ngrams import END, START, Level, Ngrams
from hiero.lm.partitions import count_ngrams
from hiero.lm.table import MARKERS, MAX_NGRAMS, MAX_ORDER

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)  # for counts of 0, 1, 2, and 3 or more


def _marked_text(sentences: Ragged, words: Vocabulary) -> tuple[Vocabulary, NDArray[np.int32]]:
    """The markers and the words that occur, and the text in their ids, with a start and an end to each sentence."""
    values = sentences.values
    if values.ndim != 1 or (len(values) and not 0 <= values.min() <= values.max() < len(words)):
        raise ValueError("the sentences must be rows of ids from the vocabulary")
    if len(values) + 2 * len(sentences) > MAX_NGRAMS:
        raise HieroError(f"The text has over {MAX_NGRAMS:,} words. Build the language model on less.")
    occurs = np.zeros(len(words), bool)
    occurs[values] = True
    used = Vocabulary((*MARKERS, *compress(words, occurs.tolist())))
    ids = used.ids_of(words)
    if np.isin(ids[occurs], (START, END)).any():
        raise ValueError("the sentences must not hold start or end markers")
    bounds = sentences.offsets + 2 * np.arange(len(sentences) + 1)
    text = np.full(bounds[-1], -1, np.int32)
    text[bounds[:-1]], text[bounds[1:] - 1] = START, END
    text[text < 0] = ids[values]
    return used, text


def discounts(counts: NDArray[np.int32]) -> tuple[float, ...]:
    """What to take from counts of 0, 1, 2, and 3 or more. Too small or too repetitive a text gets fixed amounts."""
    having = [np.count_nonzero(counts == count) for count in range(5)]
    if not all(having[1:4]):
        return FALLBACK_DISCOUNTS
    scale = having[1] / (having[1] + 2 * having[2])
    amounts = [count - (count + 1) * scale * having[count + 1] / having[count] for count in (1, 2, 3)]
    # A discount of 0 could leave a context nothing for unseen words.
    return (0.0, *amounts) if min(amounts) > 0 else FALLBACK_DISCOUNTS


def estimate(
    sentences: Ragged, words: Vocabulary, order: int = 5, progress: Progress = silent, workers: Workers | None = None
) -> Ngrams:
    """The model of these sentences. It has a vocabulary of its own, of just the words that occur."""
    if not 1 <= order <= MAX_ORDER:
        raise HieroError(f"A language model cannot have order {order}. Choose one from 1 to {MAX_ORDER}.")
    if not len(sentences.values):
        raise HieroError("There are no words to build a language model on. Give it some text.")
    used, text = _marked_text(sentences, words)
    levels: list[Level] = []
    shorter = np.full(1, 1 / (len(used) - 1), np.float32)  # uniform over all that can be predicted
    waiting = count_ngrams(text, len(used), order, workers or Workers(), progress)
    del text
    while waiting:
        counted = waiting.pop(0)  # so that its counts can go
        probabilities, backoffs = interpolate(
            counted.prefixes, counted.suffixes, counted.counts, discounts(counted.counts), shorter
        )
        if levels:
            np.log10(shorter, out=shorter)
            np.log10(backoffs, out=levels[-1].backoffs)
        levels.append(Level(*counted[:3], probabilities, np.zeros(len(probabilities), np.float32)))
        shorter = probabilities
    np.log10(shorter, out=shorter)
    levels[0].probabilities[START] = 0  # it is never predicted
    progress(order, order)
    return Ngrams(used, levels)
