# The derivations of one pair as a hypergraph, and the best of them in order (Huang and Chiang 2005, algorithm 3).

cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.grammar.aligned cimport MAX_GAPS

cdef enum:
    NO_RULE = -1


cdef struct Step:
    double score  # with the best derivation of each tail
    int32_t rule  # among the pair's usable ones
    int32_t faults  # words left out, and jumps beyond the limit
    int32_t arity
    int32_t[MAX_GAPS] tails
    int32_t next  # into the same node, or -1


cdef struct Node:
    double best
    int32_t steps
    int32_t ranking  # -1 until its derivations are asked for


cdef struct Derivation:
    double score
    const Step* step
    int32_t[MAX_GAPS] ranks


cdef cppclass Ranking:
    vector[Derivation*] found
    vector[Ranked] waiting
    size_t expanded


@cython.final
cdef class Derivations:
    cdef vector[Node] nodes
    cdef vector[Step] steps
    cdef vector[Ranking] rankings
    cdef int32_t ranked_nodes
    cdef Arena arena

    cdef void clear(self) noexcept nogil
    cdef int32_t add_node(self) except -1 nogil
    cdef int add_step(self, int32_t node, const Step* step) except -1 nogil
    cdef int find(self, int32_t node, size_t rank, const Derivation** found) except -1 nogil
    cdef int offer(self, int32_t ranking, Derivation derivation) except -1 nogil
    cdef int list_rules(self, const Derivation* derivation, vector[int32_t]* rules) except -1 nogil
