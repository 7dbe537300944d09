"""Minimum Bayes risk: the translation that is most like the other likely ones."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

_ORDER = 4


def consensus(texts: Sequence[str], scores: ArrayLike, scale: float = 1.0) -> int:
    """The rank of the text with the best BLEU against the list's expected n-gram counts and length.

    A text's probability is proportional to exp(scale * score). Using expected counts (DeNero et al. 2009) makes the
    time linear in the list's length. Precisions above unigrams are smoothed by adding one.
    """
    exponents = scale * np.asarray(scores, np.float64)
    probabilities = np.exp(exponents - exponents.max())
    probabilities /= probabilities.sum()
    sentences = [text.split(" ") if text else [] for text in texts]
    counts = [
        Counter(tuple(words[i : i + n]) for n in range(1, _ORDER + 1) for i in range(len(words) - n + 1))
        for words in sentences
    ]
    expected: dict[tuple[str, ...], float] = {}
    for ngrams, probability in zip(counts, probabilities.tolist(), strict=True):
        for ngram, count in ngrams.items():
            expected[ngram] = expected.get(ngram, 0) + probability * count
    matches = np.zeros((len(texts), _ORDER))
    for row, ngrams in zip(matches, counts, strict=True):
        for ngram, count in ngrams.items():
            row[len(ngram) - 1] += min(count, expected[ngram])
    lengths = np.array([len(words) for words in sentences])
    smoothing = np.arange(_ORDER) > 0
    totals = np.maximum(lengths[:, None] - np.arange(_ORDER), 0)
    precisions = (matches + smoothing) / np.maximum(totals + smoothing, 1)
    brevity = np.exp(np.minimum(1 - probabilities @ lengths / np.maximum(lengths, 1), 0))
    return int(np.argmax(brevity * precisions.prod(axis=1) ** (1 / _ORDER)))
