# Features in context: they need no target words beyond a rule, but depend on where in the input it is used.

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.memory cimport Arena
from hiero.decode.forest cimport Match, RuleGroup
from hiero.decode.rule_scorer cimport RuleScorer
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport Rule


cdef struct Cover:  # what one source symbol lies over
    int32_t start
    int32_t end
    int32_t arc  # -1 for a gap


cdef struct Place:  # a source side, laid over the input
    int32_t table
    int32_t symbols
    const Cover* covers
    uint64_t key  # the same wherever the rules and the arcs under their words are the same


cdef class ContextScorer:
    cdef int begin(self, Lattice lattice, list vocabularies) except -1
    cdef int values(self, const Place* place, const Rule* rule, float* values) except -1 nogil
    cdef int scores(self, const Place* place, const Rule* rules, size_t count, float* scores) except -1 nogil


@cython.final
cdef class Placer:
    cdef RuleScorer rules
    cdef ContextScorer scorer
    cdef Lattice lattice
    cdef vector[bint] in_context  # by table
    cdef vector[int32_t] columns  # of the scorer's values, among the system's
    cdef vector[Cover] covers
    cdef vector[float] numbers

    cdef int begin(self, Lattice lattice) except -1
    cdef Place place_of(self, const Match* match) noexcept nogil
    cdef int score(self, const Match* match) except -1 nogil
    cdef float best_score(self, const RuleGroup* group, const Match* match) except? 1e30 nogil
    cdef const RuleGroup* placed(self, const RuleGroup* group, const Match* match, Arena* arena) except NULL nogil
    cdef const float* values(self, const Match* match, const Rule* rule) except NULL nogil
