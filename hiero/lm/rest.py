"""Rest costs (Heafield et al. 2012): what an n-gram should score while the words before it are unknown.

A Kneser-Ney model's short n-grams are made for use after backing off, and so underrate what is frequent. A rest cost
is the probability in a model whose top order is the n-gram's own length. That takes counts, which an ARPA file lacks,
so we count the longest n-grams that end in each shorter one.
"""

import numpy as np
from numpy.typing import NDArray

from hiero.lm.counting import interpolate, tally
from hiero.lm.kneser_ney import discounts
from hiero.lm.ngrams import Ngrams
from hiero.lm.table import REST_STEP


def rest_steps(ngrams: Ngrams) -> list[NDArray[np.int8]]:
    """For each level below the top, rest cost minus probability, in units of REST_STEP."""
    steps: list[NDArray[np.int8]] = []
    counts = None
    for length in reversed(range(1, ngrams.order)):
        level, longer_counts = ngrams.levels[length - 1], counts
        counts = np.zeros(len(level.words), np.int32)
        tally(ngrams.levels[length].suffixes, counts, longer_counts)
        np.maximum(counts, 1, out=counts)
        shorter = ngrams.levels[length - 2].probabilities if length > 1 else np.log10([1 / len(counts)], dtype="f")
        with np.errstate(all="ignore"):  # the numbers in an ARPA file need not make a distribution
            shorter = np.exp(shorter * np.float32(np.log(10)))
            scores, _ = interpolate(level.prefixes, level.suffixes, counts, discounts(counts), shorter)
            np.log10(scores, out=scores)
            scores -= level.probabilities
            scores /= REST_STEP
            steps.insert(0, scores.round(out=scores).clip(-128, 127, out=scores).astype(np.int8))
    return steps
