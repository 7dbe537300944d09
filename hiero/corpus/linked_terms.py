"""Evidence for the unknown-word SVM from word links: tokens that translate as one word are one word."""

import numpy as np

from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.text.tokenizer import has_cjk

_FEWEST_SIGHTINGS = 3
_LEAST_SHARE = 0.7


def linked_terms(corpus: ParallelCorpus, links: Ragged) -> frozenset[str]:
    """Pairs of neighbouring Chinese tokens that are mostly both linked to one target word, and to no other."""
    source = corpus.source
    rows = np.repeat(np.arange(len(links)), links.lengths)
    linked = source.offsets[rows] + links.values[:, 0]
    partner = np.full(len(source.values), -1, np.int64)
    partner[linked] = corpus.target.offsets[rows] + links.values[:, 1]
    partner[np.bincount(linked, minlength=len(partner)) != 1] = -1
    pairs = source.values[:-1].astype(np.int64) << 32 | source.values[1:]
    distinct, together = np.unique(pairs[(partner[:-1] == partner[1:]) & (partner[1:] >= 0)], return_counts=True)
    pairs.sort()
    totals = pairs.searchsorted(distinct, "right") - pairs.searchsorted(distinct)
    chosen = distinct[(together >= _FEWEST_SIGHTINGS) & (together >= _LEAST_SHARE * totals)].tolist()
    parts = (corpus.source_words.decode(divmod(pair, 1 << 32)) for pair in chosen)
    return frozenset(first + second for first, second in parts if has_cjk(first) and has_cjk(second))
