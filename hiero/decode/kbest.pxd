cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.deque cimport deque
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.forest cimport Edge, Hypothesis
from hiero.decode.rule_scorer cimport RuleScorer
from hiero.grammar.source cimport Rule


cdef struct Derivation:
    const Edge* edge
    double score
    int32_t* ranks  # of each child's derivation
    # The rest is set once the derivation has been taken from its queue.
    Derivation** children
    const Rule* rule
    uint64_t words_hash  # a polynomial in the words' hashes, so that it can be built from the children's
    uint64_t words_shift


cdef struct Listing:  # the derivations of one hypothesis
    uint64_t number
    vector[Derivation*] found  # each with other words, best first
    vector[Ranked] queue
    Derivation* unexpanded  # the last one taken, until its neighbours are queued


cdef struct Request:
    Listing* listing
    size_t rank


@cython.final
cdef class KBest:
    cdef RuleScorer rules
    cdef Arena arena
    cdef deque[Listing] listings
    cdef HashMap listing_by_hypothesis, known_words
    cdef vector[Request] wanted
    cdef Rule identity

    cdef void clear(self) noexcept nogil
    cdef Derivation* derivation(self, const Hypothesis* hypothesis, size_t rank) except? NULL nogil
    cdef Listing* listing(self, const Hypothesis* hypothesis) except NULL nogil
    cdef int enqueue(self, Listing* listing, const Edge* edge, const Derivation* neighbour, int32_t gap) except -1 nogil
    cdef bint must_wait(self, const Derivation* derivation, int32_t first_gap, int32_t further) except -1 nogil
    cdef int take(self, Listing* listing) except -1 nogil
    cdef const Rule* rule_of(self, const Edge* edge) except NULL nogil
