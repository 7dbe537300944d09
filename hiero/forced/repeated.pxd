cimport cython
from libc.stdint cimport int32_t, uint64_t

from hiero.core.hashing cimport mix
from hiero.core.hashmap cimport HashMap


cdef struct KnownRule:
    size_t target  # its place in `targets`
    int32_t length
    float count
    float target_count
    float lexical  # the sum of the two lexical weights' logarithms


cdef struct KnownSide:  # its rules lie together, the most frequent first
    size_t first
    size_t size
    float count


@cython.final
cdef class RepeatedRules:
    cdef list arrays  # numpy owns all the memory, so that `Spill` can put it in files
    cdef HashMap rule_numbers, side_numbers  # by key; a mere prefix of source sides is side 0, which has no rules
    cdef const KnownRule* rules
    cdef const uint64_t* signatures  # of each rule's target words
    cdef const KnownSide* sides
    cdef const int32_t* targets

    cdef void* keep(self, array) except? NULL
    cdef HashMap map_of(self, column) except *


cdef inline uint64_t word_signature(int32_t symbol) noexcept nogil:
    """Two bits. A rule can fit a sentence only if the sentence's words have all the bits that its own have."""
    cdef uint64_t bits = mix(symbol + 1)
    return <uint64_t>1 << (bits & 63) | <uint64_t>1 << (bits >> 58) if symbol >= 0 else 0
