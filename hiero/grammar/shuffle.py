"""Extraction's passes as a cluster's tasks. Each task leaves its instances in a shared file, sorted by bucket."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.ragged import Ragged, offsets_of
from hiero.grammar.buckets import Buckets
from hiero.grammar.pieces import Keys, PieceWorker, Records
from hiero.grammar.records import RuleStream

_FORMAT = Format("list of instances", 1)
_TASK_MEMORY = 256 << 20


def _save(buckets: Buckets, count: int, path: Path) -> None:
    sizes = []

    def records() -> Iterator[Records]:
        for bucket in map(buckets.read, range(count)):
            sizes.append(len(bucket))
            yield bucket

    def offsets() -> Iterator[NDArray[np.int64]]:
        yield offsets_of(sizes)

    write_arrays(path, _FORMAT, {"records": records(), "offsets": offsets()}, {})


def _gathered(folder: Path, buckets: range) -> Iterator[Records]:
    """Each bucket, from its pieces in all the files of the pass before."""
    pieces = []
    for path in sorted(folder.glob("[0-9]*")):
        stored = ArrayFile(path, _FORMAT)
        edges = stored.array("offsets", np.int64)[buckets.start : buckets.stop + 1]
        pieces.append(Ragged(stored.array("records", np.uint8)[edges[0] : edges[-1]].copy(), edges - edges[0]))
    return (np.concatenate([piece[bucket] for piece in pieces]).view(np.uint8) for bucket in range(len(buckets)))


def extract_task(by_target: Path, worker: PieceWorker, shard: range) -> Keys:
    with closing(Buckets(worker.bucket_count, _TASK_MEMORY, by_target)) as buckets:
        sample = worker.extract(shard, buckets.add)
        _save(buckets, worker.bucket_count, by_target / str(shard.start))
    return sample


def count_task(
    by_target: Path, by_source: Path, bounds: Keys, worker: PieceWorker, run: range
) -> Sequence[NDArray[np.int64] | None]:
    with closing(Buckets(worker.bucket_count, _TASK_MEMORY, by_source)) as buckets:
        classes = [worker.count(records, bounds, buckets.add) for records in _gathered(by_target, run)]
        _save(buckets, worker.bucket_count, by_source / str(run.start))
    return classes


def score_task(by_source: Path, discounts: list[float], worker: PieceWorker, run: range) -> list[RuleStream]:
    return [worker.score(records, discounts) for records in _gathered(by_source, run)]
