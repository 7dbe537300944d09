# Which parts of the input a hypothesis has translated. Cell p lies between the positions p and p + 1, and a phrase
# covers all the cells under it, so in a lattice every path covers the same ones.

from libc.stdint cimport int32_t, uint64_t

from hiero.core.hashing cimport lowest_bit
from hiero.phrase.options cimport WINDOW


cdef struct Coverage:
    int32_t first_open
    uint64_t bits  # bit n: the cell first_open + n is covered


cdef inline uint64_t bits_from(Coverage coverage, int32_t cell) noexcept nogil:
    return coverage.bits >> (cell - coverage.first_open) if cell - coverage.first_open < WINDOW else 0


cdef inline int32_t next_open(Coverage coverage, int32_t cell) noexcept nogil:
    """The first open cell from this one on, which is not before `first_open`."""
    return cell + lowest_bit(~bits_from(coverage, cell))


cdef inline int32_t next_covered(Coverage coverage, int32_t cell, int32_t final) noexcept nogil:
    cdef uint64_t bits = bits_from(coverage, cell)
    return cell + lowest_bit(bits) if bits else final


cdef inline bint is_open(Coverage coverage, int32_t cell) noexcept nogil:
    return cell >= coverage.first_open and not bits_from(coverage, cell) & 1


cdef inline Coverage with_span(Coverage coverage, int32_t start, int32_t end) noexcept nogil:
    """Unless the span starts at `first_open`, it must end within the window."""
    if start == coverage.first_open:
        end = next_open(coverage, end)
        return Coverage(end, bits_from(coverage, end))
    coverage.bits |= ((<uint64_t>1 << (end - start)) - 1) << (start - coverage.first_open)
    return coverage
