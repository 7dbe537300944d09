"""Which training pairs to leave out, and why."""

import numpy as np
from numpy.typing import NDArray

_WILDEST_RATIO = 4  # times the corpus's own ratio of lengths
_SLACK = 3  # words added to both sides first, as short pairs vary more


def usable_pairs(
    source_lengths: NDArray[np.int64], target_lengths: NDArray[np.int64], max_words: int
) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """A mask of the pairs to keep, and how many were left out for each reason that occurs."""
    filled = (source_lengths > 0) & (target_lengths > 0)
    ratios = (source_lengths + _SLACK) / (target_lengths + _SLACK)
    if filled.any():
        ratios /= np.median(ratios[filled])
    faults = {
        "an empty side": ~filled,
        f"over {max_words} words": np.maximum(source_lengths, target_lengths) > max_words,
        "very unequal lengths": np.maximum(ratios, 1 / ratios) > _WILDEST_RATIO,
    }
    keep = np.ones(len(filled), bool)
    left_out = {}
    for reason, faulty in faults.items():
        if count := int((keep & faulty).sum()):
            left_out[reason] = count
        keep &= ~faulty
    return keep, left_out
