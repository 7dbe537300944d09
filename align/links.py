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


def hardened(soft: Ragged, keep: NDArray[np.bool_]) -> Ragged:
    """Plain links, from the soft links that are to be kept."""
    kept = filtered(soft, keep)
    return Ragged(np.stack((field(kept, "source"), field(kept, "target")), 1).astype(np.int32), kept.offsets)


def in_order(links: Ragged) -> Ragged:
    return Ragged(links.values[np.lexsort((*links.values.T[::-1], row_numbers(links)))], links.offsets)
