cimport cython
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from hiero.grammar.extractor cimport Side
from hiero.grammar.suffixes cimport SuffixArray


@cython.final
cdef class InputFilter:
    cdef SuffixArray text
    cdef vector[uint8_t] longest  # for each position of the corpus, how many words from there the input has in a row

    cdef bint has_chunks(self, Side side) noexcept nogil
    cdef bint fits(self, const int32_t* symbols, int count) noexcept nogil
