"""Upper envelopes of lines: the kernel of MERT's exact line search. hiero.core.mert is its only caller."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

import numpy as np


cdef struct Line:
    double slope
    double intercept
    double start  # the step from which it is the highest
    int64_t candidate


cdef inline bint flatter(const Line& a, const Line& b) noexcept nogil:
    """Among parallel lines the highest comes first, and among equal ones the earliest."""
    if a.slope != b.slope:
        return a.slope < b.slope
    return a.intercept > b.intercept if a.intercept != b.intercept else a.candidate < b.candidate


cdef int find_contenders(
    const double* intercepts, const double* slopes, int64_t first, int64_t end, vector[Line]& lines
) except -1 nogil:
    """Keep the lines that are not hidden by just three: the flattest, the steepest, and the highest at step 0.

    That leaves few to sort. Seen as points (slope, intercept), hidden lines lie under the chords joining the three.
    """
    cdef int64_t i, flattest = first, steepest = first, highest = first
    cdef double least = slopes[first], most = slopes[first], top = intercepts[first]
    for i in range(first + 1, end):
        if slopes[i] < least:
            least, flattest = slopes[i], i
        if slopes[i] > most:
            most, steepest = slopes[i], i
        if intercepts[i] > top:
            top, highest = intercepts[i], i
    cdef double middle = slopes[highest], run, rise
    cdef double left_run = middle - least, left_drop = top - intercepts[flattest]
    cdef double right_run = most - middle, right_drop = top - intercepts[steepest]
    lines.clear()
    for i in range(first, end):
        run, rise = slopes[i] - middle, intercepts[i] - top
        if ((run < 0) & (rise * left_run >= run * left_drop)) | ((run > 0) & (rise * right_run >= -run * right_drop)):
            lines.push_back(Line(slopes[i], intercepts[i], 0, i))
    lines.push_back(Line(middle, top, 0, highest))
    return 0


cdef size_t keep_envelope(vector[Line]& lines) noexcept nogil:
    """Move the lines of the envelope to the front, from left to right, and return their number."""
    cdef size_t i, kept = 0
    cdef Line line
    sort(lines.begin(), lines.end(), flatter)
    for i in range(lines.size()):
        line = lines[i]
        if kept and line.slope == lines[kept - 1].slope:
            continue
        while kept:
            line.start = (lines[kept - 1].intercept - line.intercept) / (line.slope - lines[kept - 1].slope)
            if line.start > lines[kept - 1].start:
                break
            kept -= 1
        if not kept:
            line.start = -INFINITY
        lines[kept] = line
        kept += 1
    return kept


def project(const float[:, ::1] columns not None, const double[::1] direction not None):
    """`direction @ columns`, skipping zeros, and summed in an order that no thread count or processor changes."""
    if direction.shape[0] != columns.shape[0]:
        raise ValueError(f"expected {columns.shape[0]} weights, not {direction.shape[0]}")
    result = np.zeros(columns.shape[1])
    cdef double[::1] sums = result
    cdef Py_ssize_t feature, i, start = 0, end
    cdef double weight
    with nogil:
        while start < columns.shape[1]:  # in blocks whose sums stay in the cache
            end = min(start + 2048, columns.shape[1])
            for feature in range(columns.shape[0]):
                weight = direction[feature]
                if weight != 0:
                    for i in range(start, end):
                        sums[i] += weight * columns[feature, i]
            start = end
    return result


def envelopes(const double[::1] intercepts not None, const double[::1] slopes not None, const int64_t[::1] offsets):
    """The winners of each group of finite lines from left to right, and the step from which each wins.

    A group's first winner has the step -inf. The offsets must rise strictly from 0 to the number of lines.
    """
    cdef vector[Line] lines, found
    cdef Py_ssize_t group
    cdef size_t i
    with nogil:
        for group in range(offsets.shape[0] - 1):
            find_contenders(&intercepts[0], &slopes[0], offsets[group], offsets[group + 1], lines)
            for i in range(keep_envelope(lines)):
                found.push_back(lines[i])
    winner_array, start_array = np.empty(found.size(), np.int64), np.empty(found.size())
    cdef int64_t[::1] winners = winner_array
    cdef double[::1] starts = start_array
    for i in range(found.size()):
        winners[i], starts[i] = found[i].candidate, found[i].start
    return winner_array, start_array
