"""The kernel of batch MIRA. hiero.tune.mira is its only caller."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

import numpy as np


def mira_pass(
    features,
    const int64_t[::1] offsets,
    const double[::1] gains,
    const int64_t[::1] order,
    double[::1] weights,
    double largest_step,
):
    """Visit each sentence and move `weights` towards its hope, away from its fear. Returns their mean over the pass.

    The hope has the highest sum of score and gain, and the fear the highest difference.
    """
    cdef const float[::1] values = features.data
    cdef const int32_t[::1] columns = features.indices.astype(np.int32, copy=False)
    cdef const int64_t[::1] starts = features.indptr.astype(np.int64, copy=False)
    total = np.zeros(weights.shape[0])
    cdef double[::1] sums = total, difference = np.zeros(weights.shape[0])
    cdef int64_t visit, row, i, hope = 0, fear = 0
    cdef double score, most_hoped, most_feared, loss, length
    with nogil:
        for visit in range(order.shape[0]):
            most_hoped = most_feared = -INFINITY
            for row in range(offsets[order[visit]], offsets[order[visit] + 1]):
                score = 0
                for i in range(starts[row], starts[row + 1]):
                    score += weights[columns[i]] * values[i]
                if score + gains[row] > most_hoped:
                    most_hoped, hope = score + gains[row], row
                if score - gains[row] > most_feared:
                    most_feared, fear = score - gains[row], row
            for i in range(starts[hope], starts[hope + 1]):
                difference[columns[i]] += values[i]
            for i in range(starts[fear], starts[fear + 1]):
                difference[columns[i]] -= values[i]
            loss, length = gains[hope] - gains[fear], 1e-30
            for i in range(weights.shape[0]):
                loss -= weights[i] * difference[i]
                length += difference[i] * difference[i]
            for i in range(weights.shape[0]):
                weights[i] += min(largest_step, max(loss, 0) / length) * difference[i]
                sums[i] += weights[i]
                difference[i] = 0
    return total / order.shape[0]
