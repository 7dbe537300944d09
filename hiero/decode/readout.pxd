cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.core.memory cimport Arena
from hiero.decode.context cimport Placer
from hiero.decode.kbest cimport Derivation
from hiero.decode.rule_scorer cimport RuleScorer
from hiero.decode.strategy cimport Strategy
from hiero.grammar.lattice cimport Lattice


cdef struct Value:
    int32_t column  # -1 ends a list
    double value


cdef struct Visit:
    const Derivation* derivation
    int32_t symbol  # the next one on its target side
    int32_t step


cdef struct Step:
    const Derivation* derivation
    int32_t parent


cdef struct Word:
    int32_t step
    int32_t symbol  # its place on the target side of the step's rule


@cython.final
cdef class Readout:
    cdef RuleScorer rules
    cdef Placer placer
    cdef Strategy strategy
    cdef object system
    cdef Lattice lattice
    cdef Arena arena
    cdef HashMap values_by_edge
    cdef vector[vector[Value]] arc_values
    cdef vector[int32_t] scorer_columns
    cdef vector[double] scorer_scales
    cdef Value word_penalty
    cdef vector[Value] pending
    cdef vector[Visit] stack
    # The derivation that was walked last.
    cdef vector[Step] steps  # parents first
    cdef vector[Word] words
    cdef vector[char] text

    cdef int begin(self, Lattice lattice) except -1
    cdef int walk(self, const Derivation* root, double* features) except -1 nogil
    cdef int enter(self, const Derivation* derivation, int32_t parent, double* features) except -1 nogil
    cdef int emit(self, Visit visit, int32_t word) except -1 nogil
    cdef const Value* values_of(self, const Derivation* derivation) except NULL nogil
    cdef str translation(self)
    cdef list describe_steps(self)
