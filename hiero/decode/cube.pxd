cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.context cimport Placer
from hiero.decode.forest cimport Application, Constituent, Edge, Hypothesis
from hiero.decode.rule_scorer cimport RuleScorer


cdef struct Seen:
    Hypothesis* hypothesis
    uint64_t round


@cython.final
cdef class CubePruner:
    cdef RuleScorer rules
    cdef Placer placer
    cdef size_t features
    cdef double score_scale
    cdef bint keep_alternatives
    cdef Arena forest, scratch
    cdef vector[Ranked] queue, kept
    cdef vector[Seen] seen  # a hash table of the current constituent's hypotheses
    cdef uint64_t round
    cdef size_t popped  # for this sentence

    cdef int search(self, vector[Constituent*]& constituents, double pop_limit, bint keep_alternatives) except -1 nogil
    cdef int fill(self, Constituent* constituent, double pops, double lowest_inside) except -1 nogil
    cdef int push(self, const Application* application, const Edge* neighbour, int32_t advanced) except -1 nogil
    cdef int accept(self, Hypothesis* hypothesis) except -1 nogil
    cdef Seen* place_of(self, const Hypothesis* hypothesis) noexcept nogil
    cdef int publish(self, Constituent* constituent) except -1 nogil
