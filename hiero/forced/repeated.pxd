cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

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
    cdef HashMap rule_numbers, side_numbers  # by key; a mere prefix of source sides is side 0, which has no rules
    cdef vector[KnownRule] rules
    cdef vector[uint64_t] signatures  # of each rule's target words
    cdef vector[KnownSide] sides
    cdef vector[int32_t] targets

    cdef int add_side(self, const int32_t* cells) except -1 nogil


cdef inline uint64_t word_signature(int32_t symbol) noexcept nogil:
    """Two bits. A rule can fit a sentence only if the sentence's words have all the bits that its own have."""
    cdef uint64_t bits = mix(symbol + 1)
    return <uint64_t>1 << (bits & 63) | <uint64_t>1 << (bits >> 58) if symbol >= 0 else 0
