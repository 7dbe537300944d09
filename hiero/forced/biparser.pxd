cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.forced.derivations cimport Derivations, Step
from hiero.forced.pair_rules cimport PairRules, PairSide
from hiero.grammar.aligned cimport MAX_GAPS


cdef struct Piece:  # a source span and a target span that one rule and its fillers derive
    int32_t node
    int32_t source_start
    int32_t source_end
    int32_t start
    int32_t end
    float gain  # its score above the price of its words


ctypedef vector[Piece] Cell


@cython.final
cdef class Biparser:
    cdef PairRules rules
    cdef Derivations graph
    cdef size_t cell_limit
    cdef vector[Cell] cells  # by source start and length
    cdef HashMap nodes  # of the pieces with the current source start
    # The rule that is being laid over the pair
    cdef int32_t source_start, source_end, target_start
    cdef const Cell* fillers[MAX_GAPS]
    cdef Step step

    cdef int parse(self) except -1 nogil
    cdef Cell* cell(self, int32_t start, int32_t end) noexcept nogil
    cdef int close(self, Cell* cell) except -1 nogil
    cdef int extend(self, uint64_t key, int32_t end, int gaps, bint after_gap) except -1 nogil
    cdef int apply(self, const PairSide* side, int gaps) except -1 nogil
    cdef bint has_words(self, const int32_t* words, int32_t count, int32_t position) noexcept nogil
    cdef int place(self, const int32_t* symbol, const int32_t* end, int32_t position, double score) except -1 nogil
