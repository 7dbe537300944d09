"""Numbering words, and the first table of word pair counts, which needs no model."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from align.bitext import Runner
from align.links import row_numbers
from align.table import count_meetings
from hiero.core.parallel import shards
from hiero.core.ragged import Ragged, offsets_of

Entries = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]  # source words, target words, counts


def numbered(keys: Iterable[str], known: dict[str, int]) -> NDArray[np.int32]:
    """The number of each key. New keys are added to `known`."""
    return np.array([known.setdefault(key, len(known)) for key in keys], np.int32)


def meetings(
    source: Ragged, target: Ragged, weights: NDArray[Any], chance: NDArray[Any], repeated_only: bool, runner: Runner
) -> Entries:
    """How often words share a sentence pair, each pair counting its weight, beyond each target word's `chance`."""
    pairs = row_numbers(source)[np.argsort(source.values, kind="stable")]
    starts = offsets_of(np.bincount(source.values, minlength=1))
    weights, chance = weights.astype(np.float32), chance.astype(np.float32)
    found = runner.map(
        lambda words: count_meetings(words, starts, pairs, weights, target, chance, repeated_only),
        shards(len(starts) - 1, 2000),
    )
    sources, targets, counts = map(np.concatenate, zip(*found, strict=True))
    return sources, targets, counts
