"""Word links for a few new pairs, from the links that a corpus index already has.

No aligner is stored with a model. Instead, the links of each new source word are sampled from the index, and handed to
a fresh aligner as pairs of one word each, beside the new sentences. Some old sentences show it the usual word order.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from align import align_corpus
from hiero.core.ragged import Ragged, offsets_of
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import CorpusIndex

_SAMPLE = 100  # occurrences of each word
_WIDEST_REACH = 4  # target words; links that spread further are mostly wrong
_SENTENCES = 300
_FUNCTION_SHARE = 0.04  # of the sentences


class Lexicon:
    """What an index has linked the source words of a small corpus to. Ids are those of that corpus."""

    def __init__(self, index: CorpusIndex, corpus: ParallelCorpus) -> None:
        self._index, self.corpus = index, corpus
        arrays = index.aligned.arrays
        samples = [self._sample(word) for word in index.source_words.ids_of(corpus.source_words).tolist()]
        positions = np.concatenate(samples).astype(np.int64)
        words = np.repeat(np.arange(len(samples), dtype=np.int32), list(map(len, samples)))
        reaches = arrays["source"].take(positions, mode="clip")
        first, width = reaches["first"].astype(np.int64), reaches["last"].astype(np.int64) - reaches["first"] + 1
        width[(width < 0) | (width > _WIDEST_REACH)] = 0
        places = np.repeat(first - offsets_of(width)[:-1], width) + np.arange(width.sum())
        tokens, positions = arrays["target"].take(places, mode="clip"), np.repeat(positions, width)
        linked = (tokens["links"] >> np.clip(positions - tokens["first"], 0, 63) & 1).astype(bool)
        theirs, targets = np.unique(tokens["word"][linked].clip(0, len(index.target_words) - 1), return_inverse=True)
        self._target_words = Vocabulary(corpus.target_words)
        ours = np.array([self._target_words.add(word) for word in index.target_words.decode(theirs)], np.int32)
        self._sources, self._targets = np.repeat(words, width)[linked], ours[targets]

    def _sample(self, word: int) -> NDArray[np.uint32]:
        positions = self._index.suffixes.positions([word])
        return positions[:: len(positions) // _SAMPLE + 1]

    @cached_property
    def counts(self) -> Counter[tuple[int, int]]:
        """How often the sample links two words."""
        return Counter(zip(self._sources.tolist(), self._targets.tolist(), strict=True))

    @cached_property
    def _sentences(self) -> list[tuple[list[str], list[str]]]:
        return [self._index.pair(row) for row in range(0, len(self._index), len(self._index) // _SENTENCES + 1)]

    @cached_property
    def function_words(self) -> set[str]:
        """The most frequent target words."""
        counts = Counter(word for _, target in self._sentences for word in set(target))
        return {word for word, count in counts.items() if count > max(_FUNCTION_SHARE * len(self._sentences), 2)}

    def align(self) -> Ragged:
        vocabularies, sides = (Vocabulary(self.corpus.source_words), Vocabulary(self._target_words)), []
        for side, (new, words) in enumerate(((self.corpus.source, self._sources), (self.corpus.target, self._targets))):
            old = vocabularies[side].encode("".join(" ".join(pair[side]) + "\n" for pair in self._sentences))
            sides.append(Ragged.concatenate([new, old, Ragged(words, np.arange(len(words) + 1))]))
        source_words, target_words = map(list, vocabularies)
        links = align_corpus(*sides, source_words=source_words, target_words=target_words, model="joint", threads=1)
        return links.select(slice(len(self.corpus)))


def relinked(links: Sequence[tuple[int, int]], sources: Sequence[int], targets: Sequence[int]) -> list[tuple[int, int]]:
    """With these positions linked to each other and to nothing else."""
    kept = [(i, j) for i, j in links if i not in sources and j not in targets]
    return sorted([*kept, *((i, j) for i in sources for j in targets)])
