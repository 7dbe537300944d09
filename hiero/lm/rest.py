"""Rest costs (Heafield et al. 2012): what a word is expected to score before its context is known.

A smoothed model's unigram probability is for use after backing off, and so underrates frequent words. We use how often
the model's bigrams would produce the word, which needs no training text.
"""

import numpy as np
from numpy.typing import NDArray

from hiero.lm.ngrams import END, START, Ngrams

_STEPS = 4


def rest_scores(ngrams: Ngrams) -> NDArray[np.float32]:
    unigrams = ngrams.levels[0]
    if ngrams.order == 1:
        return unigrams.probabilities
    bigrams = ngrams.levels[1]
    contexts, words = bigrams.prefixes.astype(np.intp), bigrams.words.astype(np.intp)
    with np.errstate(all="ignore"):  # the numbers in an ARPA file need not make a distribution
        unigram, backoff, bigram = (
            np.exp(np.log(10) * column.astype(np.float64))
            for column in (unigrams.probabilities, unigrams.backoffs, bigrams.probabilities)
        )
        unigram[START] = 0
        gain = bigram - backoff[contexts] * unigram[words]
        share = unigram.copy()
        for _ in range(_STEPS):
            share[START], share[END] = share[END], 0
            share = unigram * (share * backoff).sum() + np.bincount(words, share[contexts] * gain, len(share))
            share /= share.sum()
        scores = np.log10(share).astype(np.float32)
    return np.where(np.isfinite(scores), scores, unigrams.probabilities)
