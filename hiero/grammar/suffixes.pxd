cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

cdef enum:
    FREQUENCY_STEPS = 11  # an n-gram's frequency is kept in a byte, as this many times its natural logarithm


cdef struct Phrase:  # the suffixes that start with it
    uint32_t first
    uint32_t count
    int32_t length


@cython.final
cdef class SuffixArray:
    cdef const int32_t[::1] words
    cdef const uint32_t[::1] suffixes
    cdef const int64_t[::1] starts

    cdef Phrase extended(self, Phrase phrase, int32_t word) noexcept nogil
    cdef uint32_t first_above(self, Phrase phrase, int32_t word) noexcept nogil
