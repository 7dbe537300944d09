"""The whole-corpus driver: every rule of a word-aligned corpus, scored, within a limit on memory.

    extraction = Extraction(corpus, links)
    write_packed(extraction.streams(), extraction.symbols, "grammar.bin")

Instances are dealt into buckets twice: by target side, to count each target side, and then by ranges of source sides,
so that the buckets can be scored one by one and come out in order.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import accumulate, chain, pairwise
from pathlib import Path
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
from hiero.grammar.limits import CHIANG, Limits
from hiero.grammar.pieces import Keys, PieceWorker, Recipe
from hiero.grammar.records import RuleStream
from hiero.grammar.senses import Senses
from hiero.grammar.shuffle import count_task, extract_task, score_task
from hiero.grammar.symbols import Symbols
from hiero.text.files import StrPath

_MEGABYTE = 1 << 20
_FIXED_MEMORY = 80 * _MEGABYTE  # Python, its libraries and the vocabularies
_THREAD_MEMORY = 64 * _MEGABYTE  # the buckets that a thread is working on, and their rules
_LEAST_WORKING_MEMORY = 2 * _THREAD_MEMORY  # for each thread, with its share of the buckets
_DEFAULT_WORKING_MEMORY = 1024 * _MEGABYTE
_BYTES_PER_TOKEN = 3000  # of records: enough for Chiang's limits on prose, and any more go to the temporary file
_SHARD_TOKENS = 1 << 12
_TASK_TOKENS, _MOST_TASKS = 1 << 16, 2048  # on a cluster, where each task reads from every task of the pass before
_PASS_SHARES = (20, 20, 60)  # of the time, in percent

T = TypeVar("T")


def good_turing(classes: Sequence[int]) -> list[float]:
    """A factor for the counts of each class, given how many rules each has. As in Moses, they rise to at most 1."""
    ratios = ((n + 1) / n * (above + 0.1) / (here + 0.1) for n, (here, above) in enumerate(pairwise(classes[1:]), 1))
    return list(accumulate((min(ratio, 1) for ratio in ratios), max, initial=0.01))[:-1]


class Extraction:
    """The rules do not depend on `memory` or `threads`. Leaving some out never changes the features of the rest.

    `wanted` holds sentences, in the corpus's source ids; only rules that fit one are kept. `max_rules` is for each
    source side. `memory` is in bytes, and counts the corpus; `working_memory` limits the buckets and threads alone.
    With `only_repeated`, a rule must be seen at two places. The side tables `count_model` and `senses` must come from
    the same corpus.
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
        working_memory: int | None = None,
        temp_dir: StrPath | None = None,
        threads: int | None = None,
    ) -> None:
        names = list(features)
        self.symbols = Symbols(corpus.source_words, corpus.target_words, Vocabulary(["X"]), Vocabulary(names))
        scoring = feature_numbers(names, WHOLE_CORPUS_FEATURES), max_rules, min_count, min_gapped_count
        sizes = len(corpus.source_words), len(corpus.target_words)
        recipe = Recipe(limits, *sizes, wanted, scoring, only_repeated, smooth, count_model, senses)
        self.aligned = AlignedCorpus.build(corpus, links, limits, anchored)
        self._worker = worker = PieceWorker(self.aligned.arrays, recipe)
        if memory is not None:
            arrays = [*worker.arrays.values(), corpus.source.values, corpus.target.values, links.values]
            working_memory = min(_spare(memory, sum(array.nbytes for array in arrays)), working_memory or memory)
        self.threads, self._bucket_memory = _share_out(working_memory, thread_count(threads))
        self._bucket_memory, self._temp_dir = min(self._bucket_memory, worker.tokens * _BYTES_PER_TOKEN), temp_dir

    def streams(self, progress: Progress = silent) -> Iterator[RuleStream]:
        """Extract, and yield the rules in the order of the trie."""
        worker, buckets = self._worker, range(self._worker.bucket_count)
        with closing(self._buckets()) as by_source:
            with closing(self._buckets()) as by_target:
                count = partial(worker.count, bounds=self._extract(by_target, progress), keep=by_source.add)
                classes = list(_run(self._map, 1, lambda bucket: count(by_target.read(bucket)), buckets, progress))
            score = partial(worker.score, discounts=self._discounts(classes))
            yield from _run(self._map, 2, lambda bucket: score(by_source.read(bucket)), buckets, progress)

    def streams_from(self, scheduler: str, progress: Progress = silent) -> Iterator[RuleStream]:
        """The same rules from a Dask cluster. Its workers must share `temp_dir`, by default the current folder."""
        from hiero.core.cluster import connect

        worker, shared = self._worker, Path(self._temp_dir or ".").resolve()
        tasks = min(worker.tokens // _TASK_TOKENS + 1, _MOST_TASKS)
        tokens, runs = (shards(count, -(-count // tasks)) for count in (worker.tokens, worker.bucket_count))
        with ExitStack() as stack:
            workers = stack.enter_context(connect(scheduler, self.threads, shared))
            by_target, by_source = (stack.enter_context(workers.scratch()) for _ in range(2))
            arrays = {name: stack.enter_context(workers.reachable(array)) for name, array in worker.arrays.items()}
            run = partial(_run, stack.enter_context(workers.sharing(PieceWorker, arrays, worker.recipe)))
            bounds = worker.bounds(list(run(0, partial(extract_task, by_target), tokens, progress)))
            counted = run(1, partial(count_task, by_target, by_source, bounds), runs, progress)
            discounts = self._discounts(list(chain.from_iterable(counted)))
            yield from chain.from_iterable(run(2, partial(score_task, by_source, discounts), runs, progress))

    def target_bags(self, senses: Senses, progress: Progress = silent) -> Iterator[tuple[NDArray[Any], ...]]:
        """Extract, and yield the contexts of the frequent target sides, in the order of their keys."""
        with closing(self._buckets()) as by_target:
            self._extract(by_target, progress)

            def describe(bucket: int) -> tuple[NDArray[Any], ...]:
                return self._worker.passes.target_bags(by_target.read(bucket), senses)

            yield from _run(self._map, 2, describe, range(self._worker.bucket_count), progress)

    def _buckets(self) -> Buckets:
        return Buckets(self._worker.bucket_count, self._bucket_memory, self._temp_dir)

    def _map(self, job: Callable[[Any], T], pieces: Iterable[Any]) -> Iterator[T]:
        return ordered_map(job, pieces, self.threads, ahead=2)

    def _extract(self, by_target: Buckets, progress: Progress) -> Keys:
        """Run the first pass, and return the bounds of the buckets by source side."""
        extract = partial(self._worker.extract, keep=by_target.add)
        samples = _run(self._map, 0, extract, shards(self._worker.tokens, _SHARD_TOKENS), progress)
        return self._worker.bounds(list(samples))

    def _discounts(self, classes: Sequence[NDArray[np.int64] | None]) -> list[float]:
        return good_turing(np.sum(np.array(classes), axis=0).tolist()) if self._worker.recipe.smooth else []


def _run(
    mapping: Callable[..., Iterator[Any]], number: int, job: Callable[..., T], pieces: Sequence[Any], progress: Progress
) -> Iterator[T]:
    """One of the three passes."""
    for done, result in enumerate(mapping(job, pieces), 1):
        progress(sum(_PASS_SHARES[:number]) + _PASS_SHARES[number] * done // len(pieces), 100)
        yield result


def working_share(limit: int) -> int:
    """The `working_memory` for an extraction that feeds a side table, whose arrays need the rest of `limit`."""
    return min(limit // 4, _DEFAULT_WORKING_MEMORY)


def _spare(memory: int, corpus_bytes: int) -> int:
    spare = memory - corpus_bytes - _FIXED_MEMORY
    if spare < _LEAST_WORKING_MEMORY:
        needed = (memory - spare + _LEAST_WORKING_MEMORY) // _MEGABYTE + 1
        raise HieroError(f"Extraction from this corpus needs at least {needed}M of memory. Allow more with --memory.")
    return spare


def _share_out(working_memory: int | None, threads: int) -> tuple[int, int]:
    """How many threads to use, and the bytes for each of the two sets of buckets."""
    if working_memory is None:
        return threads, _DEFAULT_WORKING_MEMORY // 2
    working_memory = max(working_memory, _LEAST_WORKING_MEMORY)
    threads = min(threads, working_memory // _LEAST_WORKING_MEMORY)
    return threads, (working_memory - threads * _THREAD_MEMORY) * 2 // 5
