"""Word links for a few new pairs, from the links that a corpus index already has.

No aligner is stored with a model. Instead, the links of each new source word are sampled from the index, and handed to
a fresh aligner as pairs of one word each, beside the new sentences.
"""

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
_TEXT_SAMPLE, _FUNCTION_WORDS = 20_000, 30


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
    def pairs(self) -> set[tuple[int, int]]:
        return set(zip(self._sources.tolist(), self._targets.tolist(), strict=True))

    @cached_property
    def function_words(self) -> set[str]:
        """The most frequent target words."""
        words = self._index.aligned.arrays["target"]["word"]
        starts = np.linspace(0, len(words), _TEXT_SAMPLE // 100, endpoint=False).astype(np.int64)
        sample = np.concatenate([words[start : start + 100] for start in starts])
        ids, counts = np.unique(sample[(sample >= 0) & (sample < len(self._index.target_words))], return_counts=True)
        return set(self._index.target_words.decode(ids[np.argsort(-counts, kind="stable")[:_FUNCTION_WORDS]]))

    def align(self) -> Ragged:
        def with_samples(sentences: Ragged, words: NDArray[np.int32]) -> Ragged:
            return Ragged.concatenate([sentences, Ragged(words, np.arange(len(words) + 1))])

        links = align_corpus(
            with_samples(self.corpus.source, self._sources),
            with_samples(self.corpus.target, self._targets),
            source_words=list(self.corpus.source_words),
            target_words=list(self._target_words),
            model="joint",
            threads=1,
        )
        return links.select(slice(len(self.corpus)))


def relinked(links: Sequence[tuple[int, int]], sources: Sequence[int], targets: Sequence[int]) -> list[tuple[int, int]]:
    """With these positions linked to each other and to nothing else."""
    kept = [(i, j) for i, j in links if i not in sources and j not in targets]
    return sorted([*kept, *((i, j) for i in sources for j in targets)])
