"""Small operations on rows of links and of soft links.

Soft links are records of `source`, `target`, and the two directions' probabilities: `forward`, that the target word
chose the source word, and `backward`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import Ragged, offsets_of


def row_numbers(rows: Ragged) -> NDArray[np.int32]:
    """The row of each value."""
    return np.repeat(np.arange(len(rows), dtype=np.int32), rows.lengths)


def filtered(rows: Ragged, keep: NDArray[np.bool_]) -> Ragged:
    return Ragged(rows.values[keep], offsets_of(keep)[rows.offsets])


def field(soft: Ragged, name: str) -> NDArray[Any]:
    records: NDArray[Any] = soft.values
    return records[name]


def mean_probability(soft: Ragged) -> NDArray[np.float32]:
    return (field(soft, "forward") + field(soft, "backward")) / 2


def hardened(soft: Ragged, keep: NDArray[np.bool_] | None = None) -> Ragged:
    """Plain links, from all soft links or those that are to be kept."""
    kept = soft if keep is None else filtered(soft, keep)
    return Ragged(np.stack((field(kept, "source"), field(kept, "target")), 1).astype(np.int32), kept.offsets)


def likely_links(soft: Ragged, threshold: float) -> tuple[Ragged, Ragged]:
    """Those of the forward and of the backward direction."""
    return hardened(soft, field(soft, "forward") > threshold), hardened(soft, field(soft, "backward") > threshold)


def soft_links(like: Ragged, forward: NDArray[Any], backward: NDArray[Any]) -> Ragged:
    """The same soft links with other values."""
    records: NDArray[Any] = like.values.copy()
    records["forward"], records["backward"] = forward, backward
    return Ragged(records, like.offsets)


def contains(links: Ragged, others: Ragged) -> NDArray[np.bool_]:
    """Whether each of `links` is in the same row of `others`."""
    if not len(links.values) or not len(others.values):
        return np.zeros(len(links.values), bool)
    shape = len(links), *np.maximum(links.values.max(0), others.values.max(0)).astype(np.int64) + 1
    keys = [np.ravel_multi_index((row_numbers(rows), *rows.values.T), shape) for rows in (links, others)]
    return np.isin(keys[0], keys[1])


def chosen_rows(first: Ragged, second: Ragged, use_first: NDArray[np.bool_]) -> Ragged:
    return Ragged.concatenate([first, second]).select(np.arange(len(first)) + len(first) * ~use_first)
