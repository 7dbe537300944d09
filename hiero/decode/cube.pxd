cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.forest cimport Application, Constituent, Edge, Hypothesis
from hiero.decode.rule_scorer cimport RuleScorer


cdef struct Candidate:  # followed in memory by its edge
    Hypothesis* hypothesis  # NULL until the stateful features have scored it


cdef struct Seen:
    Hypothesis* hypothesis
    uint64_t round


@cython.final
cdef class CubePruner:
    cdef RuleScorer rules
    cdef size_t features
    cdef double temperature
    cdef bint keep_alternatives
    cdef Arena forest, scratch
    cdef vector[Ranked] queue, kept
    cdef vector[Seen] seen  # a hash table of the current constituent's hypotheses
    cdef uint64_t round
    cdef public vector[double] knobs
    cdef public long evaluations, pops

    cdef Hypothesis* search(
        self, vector[Constituent*]& constituents, int64_t pop_limit, bint keep_alternatives
    ) except? NULL nogil
    cdef int fill(self, Constituent* constituent, double budget, double guaranteed) except -1 nogil
    cdef int push(self, const Application* application, const Edge* neighbour, int32_t advanced, double floor) except -1 nogil
    cdef int evaluate(self, Candidate* candidate) except -1 nogil
    cdef int accept(self, Candidate* candidate) except -1 nogil
    cdef Seen* place_of(self, const Hypothesis* hypothesis) noexcept nogil
    cdef int publish(self, Constituent* constituent) except -1 nogil
