# Judging a pair of spans before it is parsed. Every pruner is a weighted sum of the same features, each of which takes
# constant time once the sentence pair has been prepared.

from libc.math cimport fabs, logf
from libcpp.vector cimport vector

from align.softlinks cimport SoftLink

cdef enum:  # SPAN_FEATURES in pruning.py
    MODEL1_FORWARD, MODEL1_BACKWARD, INSIDE, CROSSING, INSIDE_SHARE, CROSSING_SHARE, LENGTH_SKEW, POSITION_SKEW
    SPAN_FEATURES


cdef struct SpanPair:  # ends are exclusive
    int source_start, source_end, target_start, target_end


cdef struct Evidence:
    int sources, targets
    vector[float] mass  # the total probability of the links above and to the left of each corner
    bint has_model1
    vector[float] model1[2]


cdef inline int sum_links(Evidence* evidence, const SoftLink* links, int count) except -1 nogil:
    """`backward` holds each link's probability."""
    cdef int width = evidence.targets + 1, i, j, k
    cdef float row
    evidence.mass.assign((evidence.sources + 1) * width, 0)
    cdef float* mass = evidence.mass.data()
    for k in range(count):
        mass[(links[k].source + 1) * width + links[k].target + 1] = links[k].backward
    for i in range(1, evidence.sources + 1):
        row = 0
        for j in range(1, width):
            row += mass[i * width + j]
            mass[i * width + j] = mass[(i - 1) * width + j] + row
    return 0


cdef inline size_t span_number(int start, int end) noexcept nogil:
    return end * (end - 1) // 2 + start


cdef inline int tabulate_model1(Evidence* evidence, const SoftLink* links, int count, bint backward) except -1 nogil:
    """Tic-tac-toe (Zhang and Gildea 2005): Model 1's probability when the words inside a pair of spans choose only
    each other, and so do those outside. For each span, this keeps running totals over the other side's words.
    """
    cdef int chosen = evidence.targets if backward else evidence.sources
    cdef int choosers = evidence.sources if backward else evidence.targets
    cdef vector[float] before = vector[float]((chosen + 1) * choosers)
    cdef float* sums = before.data()
    cdef float* row
    cdef float inside, null, outside_all
    cdef int start, end, k
    for k in range(count):
        if backward:
            sums[(links[k].target + 1) * choosers + links[k].source] = links[k].backward
        else:
            sums[(links[k].source + 1) * choosers + links[k].target] = links[k].forward
    for k in range(chosen * choosers):
        sums[k + choosers] += sums[k]
    evidence.model1[backward].resize(span_number(0, chosen + 1) * (choosers + 2))
    for end in range(1, chosen + 1):
        for start in range(end):
            row = evidence.model1[backward].data() + span_number(start, end) * (choosers + 2)
            row[0] = outside_all = 0
            for k in range(choosers):
                null = max(1 - sums[chosen * choosers + k], <float>0) + <float>0.01
                inside = sums[end * choosers + k] - sums[start * choosers + k]
                row[k + 1] = row[k] + logf((null + inside) / (null + sums[chosen * choosers + k] - inside))
                outside_all += logf(null + sums[chosen * choosers + k] - inside) if backward else 0
            row[choosers + 1] = outside_all  # left out going forward, where it is the same for all rivals
    return 0


cdef inline float mass_in(const Evidence* evidence, int top, int bottom, int left, int right) noexcept nogil:
    cdef const float* upper = evidence.mass.data() + top * (evidence.targets + 1)
    cdef const float* lower = evidence.mass.data() + bottom * (evidence.targets + 1)
    return lower[right] - lower[left] - upper[right] + upper[left]


cdef inline void describe_spans(const Evidence* evidence, SpanPair spans, float* features) noexcept nogil:
    cdef int top = spans.source_start, bottom = spans.source_end, left = spans.target_start, right = spans.target_end
    cdef float inside = mass_in(evidence, top, bottom, left, right), per_word = <float>2 / (bottom - top + right - left)
    cdef float rows = mass_in(evidence, top, bottom, 0, evidence.targets)
    cdef float ratio = <float>evidence.targets / evidence.sources
    cdef const float* row
    features[<int>INSIDE] = inside
    features[<int>CROSSING] = rows + mass_in(evidence, 0, evidence.sources, left, right) - 2 * inside
    features[<int>INSIDE_SHARE] = inside * per_word
    features[<int>CROSSING_SHARE] = features[<int>CROSSING] * per_word
    features[<int>LENGTH_SKEW] = fabs((bottom - top) * ratio - (right - left)) * per_word
    features[<int>POSITION_SKEW] = fabs((top + bottom) * ratio - (left + right)) / (2 * evidence.targets)
    features[<int>MODEL1_FORWARD] = features[<int>MODEL1_BACKWARD] = 0
    if evidence.has_model1:
        row = evidence.model1[0].data() + span_number(top, bottom) * (evidence.targets + 2)
        features[<int>MODEL1_FORWARD] = row[right] - row[left]
        row = evidence.model1[1].data() + span_number(left, right) * (evidence.sources + 2)
        features[<int>MODEL1_BACKWARD] = row[bottom] - row[top] + row[evidence.sources + 1]
