"""The corpus index: a word-aligned corpus and a suffix array, from which rules are extracted on demand.

index = CorpusIndex.build(corpus, links)
index.save("index.bin")
decoder = Decoder([CorpusIndex.load("index.bin").rule_source()], [language_model], weights)
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError, HieroError
from hiero.core.parallel import ordered_map
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.aligned import TYPES, AlignedCorpus, sentence_starts
from hiero.grammar.count_model import CountModel
from hiero.grammar.features import DEFAULT_WEIGHTS
from hiero.grammar.limits import ON_DEMAND, Limits
from hiero.grammar.ondemand import OnDemandRules
from hiero.grammar.senses import Senses
from hiero.grammar.suffixes import SuffixArray, count_ngrams, sorted_suffixes, word_starts
from hiero.text.files import StrPath

FORMAT = Format("corpus index", 1)
_TYPES: dict[str, DTypeLike] = {
    **TYPES,
    "suffixes": np.uint32,
    "word_starts": np.int64,
    "source_rows": np.int64,
    "target_rows": np.int64,
}
_UNLIMITED = (1 << 40, 1 << 40, 1 << 40, None)


class CorpusIndex:
    def __init__(
        self,
        arrays: Mapping[str, NDArray[Any]],
        source_words: Vocabulary,
        target_words: Vocabulary,
        limits: Limits,
        stored: ArrayFile | None = None,
    ) -> None:
        self.source_words, self.target_words, self.limits, self.stored = source_words, target_words, limits, stored
        self.aligned = AlignedCorpus(arrays, limits, len(target_words))
        self.suffixes = SuffixArray(arrays["words"], arrays["suffixes"], arrays["word_starts"])
        self._arrays = arrays

    @classmethod
    def build(
        cls,
        corpus: ParallelCorpus,
        links: Ragged,
        limits: Limits = ON_DEMAND,
        *,
        anchored: Iterable[str] = (),
        threads: int | None = None,
    ) -> Self:
        """A rule may hold an `anchored` word only where it is linked, one to one, to the same word."""
        arrays = dict(AlignedCorpus.build(corpus, links, limits, anchored).arrays)

        def sort_source() -> None:
            *_, arrays["suffixes"] = sorted_suffixes(arrays["words"], limits.max_symbols)
            arrays["word_starts"] = word_starts(arrays["words"], len(corpus.source_words))

        def count_target() -> None:
            count_ngrams(np.ascontiguousarray(arrays["target"]["word"]), arrays["target"]["frequencies"])

        list(ordered_map(lambda job: job(), (sort_source, count_target), threads))
        arrays["source_rows"], arrays["target_rows"] = sentence_starts(corpus.source), sentence_starts(corpus.target)
        return cls(arrays, corpus.source_words, corpus.target_words, limits)

    def save(self, path: StrPath) -> None:
        words = {"source_words": self.source_words.to_array(), "target_words": self.target_words.to_array()}
        arrays = {name: self._arrays[name] for name in _TYPES}
        write_arrays(path, FORMAT, arrays | words, {"limits": asdict(self.limits)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Map a saved index. Only the vocabularies are read now."""
        stored = ArrayFile(path, FORMAT)
        arrays = {name: stored.array(name, kind) for name, kind in _TYPES.items()}
        source_words, target_words = Vocabulary.load(stored, "source_words"), Vocabulary.load(stored, "target_words")
        limits = stored.setting("limits", dict)
        try:
            return cls(arrays, source_words, target_words, Limits(**limits), stored)
        except (ValueError, TypeError, HieroError):
            raise DamagedFileError(path, "its parts do not fit together") from None

    def preload(self) -> None:
        """Bring a mapped file into memory, so that later look-ups do not wait for the disk."""
        if self.stored is not None:
            self.stored.preload()

    def rule_source(
        self,
        *,
        sample_size: int | None = 300,
        gapped_sample_size: int = 100,
        scan_limit: int = 3000,
        max_rules: int | None = 30,
        features: Iterable[str] = tuple(DEFAULT_WEIGHTS),
        cache_bytes: int = 1 << 29,
        count_model: CountModel | None = None,
        senses: Senses | None = None,
    ) -> OnDemandRules:
        """Rules for the decoder. They depend on these settings, but never on the cache, the sentence or the thread.

        A source side is scored from `sample_size` occurrences. One with a gap between words is scored from
        `gapped_sample_size`, sought round `scan_limit` occurrences of its rarest run of words. Its `max_rules` most
        frequent rules are kept. A `sample_size` of None turns all four limits off. The side tables `count_model` and
        `senses` must come from the corpus that the index was built from.
        """
        limits = (sample_size, gapped_sample_size, scan_limit, max_rules) if sample_size is not None else _UNLIMITED
        return OnDemandRules(self, features, *limits, cache_bytes, count_model=count_model, senses=senses)

    def __len__(self) -> int:
        """The number of sentence pairs."""
        return max(len(self._arrays["source_rows"]) - 1, 0)

    def pair(self, row: int) -> tuple[list[str], list[str]]:
        """The words of a row of the corpus that the index was built from."""
        row = range(len(self))[row]
        source, target = (self._arrays[name][row : row + 2] for name in ("source_rows", "target_rows"))
        try:
            return (
                self.source_words.decode(self._arrays["words"][source[0] : source[1] - 1]),
                self.target_words.decode(self._arrays["target"]["word"][target[0] : target[1] - 1]),
            )
        except IndexError:
            raise DamagedFileError("the corpus index", "a sentence is unreadable") from None

    def locate(self, position: int) -> tuple[int, int, int]:
        """The row that holds a position of the source side, and the positions at which its two sides start."""
        row = int(np.searchsorted(self._arrays["source_rows"][1:-1], position, "right"))
        return row, int(self._arrays["source_rows"][row]), int(self._arrays["target_rows"][row])

    def rows_with(self, words: Sequence[str]) -> list[int]:
        """The rows whose source side has these words in a row."""
        ids = [self.source_words.find(word) for word in words]
        positions = self.suffixes.positions(ids[: self.limits.max_symbols]).astype(np.int64)
        for offset, word in enumerate(ids):
            positions = positions[(self._arrays["words"].take(positions + offset, mode="clip") == word) & (word >= 0)]
        return list(np.unique(np.searchsorted(self._arrays["source_rows"][1:-1], positions, "right")).tolist())
