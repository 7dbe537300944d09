"""RIBES (Isozaki et al. 2010): how well a translation keeps the order of the reference's words.

A word is placed in the reference by the shortest run of neighbours, to its left or else to its right, that occurs once
in each sentence. The score is the share of pairs of placed words that are in order, times the share of words that were
placed to the power 0.25, times the brevity penalty to the power 0.1.
"""

from libc.math cimport exp, pow
from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libcpp.vector cimport vector

from hiero.core.signals cimport heed_signals

import numpy as np


cdef struct Words:
    const int32_t* ids
    int64_t length


cdef struct Placement:
    int64_t run  # the words that it takes
    int64_t position


cdef inline int64_t shared_run(Words a, int64_t i, Words b, int64_t j, int64_t step) noexcept nogil:
    cdef int64_t run = 0
    while 0 <= i < a.length and 0 <= j < b.length and a.ids[i] == b.ids[j]:
        i, j, run = i + step, j + step, run + 1
    return run


cdef Placement placement(Words translation, int64_t i, Words reference, int64_t step) noexcept nogil:
    """A run is unique once it is longer than every match but the longest in the reference."""
    cdef int64_t j, run, longest = 0, rival = 0, position = -1
    for j in range(reference.length):
        run = shared_run(translation, i, reference, j, step)
        rival = max(rival, min(run, longest))
        if run > longest:
            longest, position = run, j
    for j in range(translation.length if longest > rival else 0):
        if j != i:
            rival = max(rival, shared_run(translation, i, translation, j, step))
    return Placement(rival + 1, position) if longest > rival else Placement(INT32_MAX, -1)


cdef double score(Words translation, Words reference, vector[int64_t]& order) except -1 nogil:
    cdef int64_t i, j, ascending = 0
    cdef Placement left, right
    order.clear()
    for i in range(translation.length):
        heed_signals(i, 256)  # a line that repeats one word takes cubic time
        left = placement(translation, i, reference, -1)
        right = left if left.run == 1 else placement(translation, i, reference, 1)
        if left.position >= 0 or right.position >= 0:
            order.push_back(left.position if left.run <= right.run else right.position)
    cdef int64_t placed = order.size()
    if placed < 2 and not placed == reference.length == 1:
        return 0
    for i in range(placed):
        for j in range(i):
            ascending += order[j] < order[i]
    return (
        (2.0 * ascending / (placed * (placed - 1)) if placed > 1 else 1.0)
        * pow(<double>placed / translation.length, 0.25)
        * exp(0.1 * min(0.0, 1 - <double>reference.length / translation.length))
    )


def sentence_ribes(translations, references):
    """Each translation's score, from 0 to 1, against the reference that suits it best. Both are Ragged word ids."""
    cdef const int32_t[::1] words = translations.values, reference_words = references.values
    cdef const int64_t[::1] offsets = translations.offsets, others = references.offsets
    result = np.empty((len(translations), len(references)))
    cdef double[:, ::1] scores = result
    cdef vector[int64_t] order
    cdef Words translation
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(scores.shape[0]):
            translation = Words(&words[offsets[i]], offsets[i + 1] - offsets[i])
            for j in range(scores.shape[1]):
                scores[i, j] = score(translation, Words(&reference_words[others[j]], others[j + 1] - others[j]), order)
    return result.max(axis=1)
