# Finding where a pattern, such as `a b ... c`, occurs in the corpus. One finder serves one sentence.
#
#     chunk = finder.extended(NO_CHUNK, word)      # a chunk is a run of words that the corpus has
#     scale = finder.find(&pattern, limit)         # fills finder.found

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.grammar.aligned cimport MAX_GAPS, MAX_SPAN, AlignedCorpus
from hiero.grammar.extractor cimport Side
from hiero.grammar.suffixes cimport Phrase, SuffixArray

cdef enum:
    NO_CHUNK = 0
    WORD_SLOTS = 4096


cdef struct Pattern:  # chunks with a gap between each and the next
    int32_t count
    int32_t[MAX_GAPS + 1] chunks


cdef struct Neighbours:  # a bit for each word of the sentence that may stand within a span's distance
    uint64_t before
    uint64_t after


cdef cppclass Chunk:
    Phrase phrase
    int32_t[MAX_SPAN] words
    uint64_t word_bits
    # A sample of its occurrences, drawn as far as it has been needed
    uint64_t stride
    uint64_t cursor
    vector[uint32_t] positions
    vector[Neighbours] neighbours


@cython.final
cdef class PatternFinder:
    cdef AlignedCorpus corpus
    cdef SuffixArray suffixes
    cdef size_t scan_limit
    cdef uint64_t[WORD_SLOTS] word_bits  # by the low bits of a word's id
    cdef vector[Chunk] chunks
    cdef HashMap longer_chunks
    cdef vector[Side] found

    cdef int32_t extended(self, int32_t chunk, int32_t word) except -1 nogil
    cdef double find(self, const Pattern* pattern, size_t limit) except -1 nogil
    cdef int draw(self, Chunk* chunk, size_t count) except -1 nogil
    cdef int look_around(self, Chunk* chunk, size_t count) except -1 nogil
    cdef int place_before(self, const Pattern* pattern, int next, int after, Side side) except -1 nogil
    cdef int place_after(self, const Pattern* pattern, int next, Side side) except -1 nogil
