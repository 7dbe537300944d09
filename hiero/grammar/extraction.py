"""The whole-corpus driver: every rule of a word-aligned corpus, scored, within a limit on memory.

    extraction = Extraction(corpus, links)
    write_packed(extraction.streams(), extraction.symbols, "grammar.bin")

Instances are dealt into buckets twice: by target side, to count each target side, and then by ranges of source sides,
so that the buckets can be scored one by one and come out in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.core.parallel import ordered_map, shards, thread_count
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.aligned import AlignedCorpus
from hiero.grammar.buckets import Buckets
from hiero.grammar.count_model import CountModel
from hiero.grammar.features import CHIANG_FEATURES, WHOLE_CORPUS_FEATURES, feature_numbers
from hiero.grammar.filtering import InputFilter
from hiero.grammar.limits import CHIANG, Limits
from hiero.grammar.passes import Passes
from hiero.grammar.records import RuleStream
from hiero.grammar.scorer import RuleScorer
from hiero.grammar.senses import Senses
from hiero.grammar.symbols import Symbols
from hiero.text.files import StrPath

_MEGABYTE = 1 << 20
_FIXED_MEMORY = 80 * _MEGABYTE  # Python, its libraries and the vocabularies
_THREAD_MEMORY = 64 * _MEGABYTE  # the buckets that a thread is working on, and their rules
_DEFAULT_WORKING_MEMORY = 1024 * _MEGABYTE
_BYTES_PER_TOKEN = 8000  # of records; more than all but the loosest limits give
_TOKENS_PER_BUCKET = 1000
_MAX_BUCKETS = 1 << 14
_SHARD_TOKENS = 1 << 12
_PASS_SHARES = (20, 20, 60)  # of the time, in percent

T = TypeVar("T")


def good_turing(classes: Sequence[int]) -> list[float]:
    """A factor for the counts of each class, given how many rules each has. As in Moses, they rise to at most 1."""
    ratios = ((n + 1) / n * (above + 0.1) / (here + 0.1) for n, (here, above) in enumerate(pairwise(classes[1:]), 1))
    return list(accumulate((min(ratio, 1) for ratio in ratios), max, initial=0.01))[:-1]


class Extraction:
    """The rules do not depend on `memory` or `threads`. Leaving some out never changes the features of the rest.

    `wanted` holds sentences, in the corpus's source ids; only rules that fit one are kept. `max_rules` is for each
    source side. `memory` is in bytes, and counts the corpus. With `only_repeated`, a rule must be seen at two places.
    The side tables `count_model` and `senses` must come from the same corpus.
    """

    def __init__(
        self,
        corpus: ParallelCorpus,
        links: Ragged,
        limits: Limits = CHIANG,
        *,
        features: Iterable[str] = CHIANG_FEATURES,
        anchored: Iterable[str] = (),
        wanted: Ragged | None = None,
        min_count: float = 0,
        min_gapped_count: float = 0,
        max_rules: int | None = None,
        only_repeated: bool = False,
        smooth: bool = False,
        count_model: CountModel | None = None,
        senses: Senses | None = None,
        memory: int | None = None,
        temp_dir: StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        names = list(features)
        self.symbols = Symbols(corpus.source_words, corpus.target_words, Vocabulary(["X"]), Vocabulary(names))
        scoring = feature_numbers(names, WHOLE_CORPUS_FEATURES), max_rules, min_count, min_gapped_count
        self._smooth, self._temp_dir = smooth, temp_dir
        self._aligned = AlignedCorpus.build(corpus, links, limits, anchored)
        self._scorer = partial(
            RuleScorer, self._aligned, *scoring, only_repeated=only_repeated, count_model=count_model, senses=senses
        )
        word_count = len(corpus.source_words)
        input_filter = None if wanted is None else InputFilter(self._aligned, wanted, word_count)
        self._passes = Passes(self._aligned, word_count, input_filter)
        self._tokens = len(self._aligned.arrays["words"])
        self._bucket_count = min(1 << (self._tokens // _TOKENS_PER_BUCKET).bit_length(), _MAX_BUCKETS)
        arrays = [*self._aligned.arrays.values(), corpus.source.values, corpus.target.values, links.values]
        self.threads, self._bucket_memory = _share_out(memory, sum(array.nbytes for array in arrays), threads)
        self._bucket_memory = min(self._bucket_memory, self._tokens * _BYTES_PER_TOKEN)

    def streams(self, progress: Progress = silent) -> Iterator[RuleStream]:
        """Extract, and yield the rules in the order of the trie."""
        with closing(self._buckets()) as by_source:
            discounts = self._sort_instances(by_source, progress)

            def score(bucket: int) -> RuleStream:
                return self._passes.score(by_source.read(bucket), self._scorer(discounts))

            yield from self._run(2, score, range(self._bucket_count), progress)

    def target_bags(self, senses: Senses, progress: Progress = silent) -> Iterator[tuple[NDArray[Any], ...]]:
        """Extract, and yield the contexts of the frequent target sides, in the order of their keys."""
        with closing(self._buckets()) as by_target:
            self._extract(by_target, progress)

            def describe(bucket: int) -> tuple[NDArray[Any], ...]:
                return self._passes.target_bags(by_target.read(bucket), senses)

            yield from self._run(2, describe, range(self._bucket_count), progress)

    def _buckets(self) -> Buckets:
        return Buckets(self._bucket_count, self._bucket_memory, self._temp_dir)

    def _run(self, number: int, job: Callable[..., T], pieces: Sequence[object], progress: Progress) -> Iterator[T]:
        for done, result in enumerate(ordered_map(job, pieces, self.threads, ahead=2), 1):
            progress(sum(_PASS_SHARES[:number]) + _PASS_SHARES[number] * done // len(pieces), 100)
            yield result

    def _extract(self, by_target: Buckets, progress: Progress) -> NDArray[np.uint64]:
        """Run the first pass, and return source keys that cut the instances into even buckets."""
        rarity = 1 + self._tokens // self._bucket_count // 4

        def extract(shard: range) -> NDArray[np.uint64]:
            position, keys = shard.start, []
            while position < shard.stop:
                records, position = self._passes.extract(position, shard.stop)
                keys.append(self._passes.sample_keys(records, rarity))
                by_target.add(records)
            return np.concatenate(keys)

        samples = self._run(0, extract, shards(self._tokens, _SHARD_TOKENS), progress)
        keys = np.sort(np.concatenate([np.zeros(1, np.uint64), *samples]))
        return keys[np.arange(self._bucket_count) * len(keys) // self._bucket_count]

    def _sort_instances(self, by_source: Buckets, progress: Progress) -> list[float]:
        """Run the first two passes, and return the discounts."""
        with closing(self._buckets()) as by_target:
            bounds = self._extract(by_target, progress)

            def count(bucket: int) -> NDArray[np.int64] | None:
                records = by_target.read(bucket)
                classes = self._passes.count_classes(records) if self._smooth else None
                by_source.add(records[: self._passes.count_targets(records, bounds)])
                return classes

            classes = list(self._run(1, count, range(self._bucket_count), progress))
        return good_turing(np.sum(np.array(classes), axis=0).tolist()) if self._smooth else []


def _share_out(memory: int | None, corpus_bytes: int, threads: int | None) -> tuple[int, int]:
    """How many threads to use, and the bytes for each of the two sets of buckets."""
    threads = thread_count(threads)
    if memory is None:
        return threads, _DEFAULT_WORKING_MEMORY // 2
    spare = memory - corpus_bytes - _FIXED_MEMORY
    if spare < 2 * _THREAD_MEMORY:
        needed = (memory - spare + 2 * _THREAD_MEMORY) // _MEGABYTE + 1
        raise HieroError(f"Extraction from this corpus needs at least {needed}M of memory. Allow more with --memory.")
    threads = min(threads, spare // (2 * _THREAD_MEMORY))
    return threads, (spare - threads * _THREAD_MEMORY) * 2 // 5
