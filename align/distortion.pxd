# Where the words go: all that Models 3, 4 and 5 differ in (Brown et al. 1993).
#
# Each model turns an alignment into events, which are cells of its table. The same events give the alignment's
# probability and receive its counts. Positions count from 1, and source position 0 is the empty word.

from libc.math cimport log
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memset

from hiero.core.hashing cimport count_bits

cdef enum:
    LONGEST = 100  # words a side
    WIDTH = 2 * LONGEST + 1  # a displacement d is in column LONGEST + d


cdef struct Distortion:
    int model  # 0 for none
    int classes
    const float* logs
    const float* totals  # running totals of the probabilities, which Model 5 needs for scoring


cdef struct Placement:
    int sources, targets
    int32_t source_classes[LONGEST + 1]  # class 0 is the empty word's
    int32_t target_classes[LONGEST + 1]
    int chosen[LONGEST + 1]  # the source position of each target word
    int fertilities[LONGEST + 1]
    int events[LONGEST]
    int event_count


cdef inline void add_event(Placement* pair, int event) noexcept nogil:
    pair.events[pair.event_count] = event
    pair.event_count += 1


cdef inline int vacant_up_to(const uint64_t* taken, int position) noexcept nogil:
    if position < 64:
        return position - count_bits(taken[0] << (63 - position))
    return position - count_bits(taken[0]) - count_bits(taken[1] << (127 - position))


cdef inline double list_events(const Distortion* table, Placement* pair) noexcept nogil:
    """Fill `events`. Returns the log of what their probabilities must be divided by."""
    cdef int i, j, row, origin, left, total, vacancies = pair.targets, centre = 0, last_class = 0
    cdef bint head
    cdef unsigned char first[LONGEST + 1]
    cdef unsigned char following[LONGEST + 1]
    cdef uint64_t taken[2]
    cdef double allowed = 1, log_allowed = 0
    pair.event_count = 0
    if table.model == 3:  # d(j | i, m)
        for j in range(1, pair.targets + 1):
            if pair.chosen[j]:
                add_event(pair, ((pair.targets - 1) * LONGEST + pair.chosen[j] - 1) * LONGEST + j - 1)
        return 0
    memset(first, 0, LONGEST + 1)
    for j in range(pair.targets, 0, -1):
        following[j], first[pair.chosen[j]] = first[pair.chosen[j]], j
    taken[0] = taken[1] = 0
    for i in range(1, pair.sources + 1):
        j, origin, left, total, head = first[i], centre, pair.fertilities[i], 0, True
        while j:
            # A source word's first word moves from the centre of the last source word's; the others from each other.
            row = ((last_class if head else table.classes) * table.classes + pair.target_classes[j]) * WIDTH + LONGEST
            left -= 1
            if table.model == 4:
                add_event(pair, row + j - origin)
            else:  # Model 5 counts only vacant positions, and leaves room for the words still to come
                row -= vacant_up_to(taken, origin)
                add_event(pair, row + vacant_up_to(taken, j))
                origin = 0 if head else vacant_up_to(taken, origin)
                if table.totals != NULL:
                    allowed *= table.totals[row + vacancies - left] - table.totals[row + origin]
                if allowed < 1e-200:
                    log_allowed, allowed = log_allowed + log(allowed), 1
                taken[j >> 6] |= <uint64_t>1 << (j & 63)
                vacancies -= 1
            origin, total, head = j, total + j, False
            j = following[j]
        if total:
            centre = (total + pair.fertilities[i] - 1) // pair.fertilities[i]
            last_class = pair.source_classes[i] if table.model == 4 else 0
    return log_allowed + log(allowed) if table.model == 5 else 0


cdef inline double log_distortion(const Distortion* table, Placement* pair) noexcept nogil:
    cdef double total = -list_events(table, pair)
    cdef int k
    for k in range(pair.event_count):
        total += table.logs[pair.events[k]]
    return total
