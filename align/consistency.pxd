# Which phrase pairs fit a set of links: those with a link inside, and none from inside to outside.

from libc.stdint cimport uint32_t


cdef struct Reach:  # the first and last word on the other side that a word is linked to
    uint32_t first
    uint32_t last


cdef inline Reach no_reach() noexcept nogil:
    return Reach(0xFFFFFFFFU, 0)


cdef inline bint is_linked(Reach reach) noexcept nogil:
    return reach.first <= reach.last


cdef inline Reach joined(Reach one, Reach other) noexcept nogil:
    return Reach(min(one.first, other.first), max(one.last, other.last))


cdef inline uint32_t consistent_lengths(
    const Reach* source, const Reach* target, uint32_t start, uint32_t end, uint32_t max_span, uint32_t slack
) noexcept nogil:
    """Bit n is set if the n + 1 source words from `start` are one side of a phrase pair.

    The sentence stops before `end`. Neither side may have more than `max_span` words, which is at most 32. At most
    `slack` words at each edge may be without links.
    """
    cdef Reach covered = no_reach(), back = no_reach()
    cdef uint32_t last, unlinked = 0, lengths = 0
    for last in range(start, start + min(end - start, max_span)):
        unlinked = 0 if is_linked(source[last]) else unlinked + 1
        if not unlinked:
            if not is_linked(covered):
                covered = Reach(source[last].first, source[last].first)
                back = target[covered.first]
            if max(covered.last, source[last].last) - min(covered.first, source[last].first) >= max_span:
                break
            while covered.first > source[last].first:
                covered.first -= 1
                back = joined(back, target[covered.first])
            while covered.last < source[last].last:
                covered.last += 1
                back = joined(back, target[covered.last])
            if back.first < start:
                break
        elif not is_linked(covered):
            if unlinked > slack:
                break
            continue
        if back.last <= last and unlinked <= slack:
            lengths |= 1U << (last - start)
    return lengths
