cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport hash_bytes
from hiero.core.hashmap cimport HashMap

cdef enum:
    NO_WORD = -1


cdef inline bint is_separator(char byte) noexcept nogil:
    """Whether a byte is ASCII white space, which no token holds."""
    return byte == 32 or 9 <= byte <= 13


@cython.final
cdef class Vocabulary:
    cdef vector[char] text  # every word in UTF-8, followed by a line feed
    cdef vector[int64_t] starts
    cdef HashMap ids

    cdef bytes to_bytes(self)
    cdef int32_t size(self) noexcept nogil
    cdef const char* spelling(self, int32_t word) noexcept nogil
    cdef size_t spelling_length(self, int32_t word) noexcept nogil
    cdef uint64_t key_of(self, const char* spelling, size_t length) noexcept nogil
    cdef int32_t lookup(self, const char* spelling, size_t length) noexcept nogil
    cdef int32_t insert(self, const char* spelling, size_t length) except -1 nogil


cdef inline uint64_t spelling_hash(Vocabulary words, int32_t word) noexcept nogil:
    """The same in every vocabulary that has the word."""
    return hash_bytes(words.spelling(word), words.spelling_length(word))
