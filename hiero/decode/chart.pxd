cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.context cimport Placer
from hiero.decode.forest cimport Constituent, Match, Prefix, RuleGroup
from hiero.decode.rule_scorer cimport RuleScorer
from hiero.grammar.lattice cimport Lattice


@cython.final
cdef class Chart:
    cdef vector[Constituent*] constituents  # each after all that it is built from; the root is last
    cdef RuleScorer rules
    cdef Placer placer
    cdef Lattice lattice
    cdef vector[float] arc_scores
    cdef vector[uint64_t] word_hashes
    cdef vector[bint] is_goal  # by label
    cdef Arena arena
    cdef HashMap prefixes  # by key
    cdef vector[Prefix*] roots  # by table
    cdef vector[Match*] waiting  # by end position: matches that may go on from there
    cdef vector[Match*] arrived  # by start position: matches that end at the current position
    cdef vector[Ranked] starts  # the positions with something in `arrived`
    cdef vector[Constituent*] cell  # the constituents of the current span
    cdef vector[Constituent*] cell_by_label
    cdef vector[Constituent*] stack
    cdef uint64_t visit
    # Their addresses mean "none", since NULL means an exception, and checking for one would take the GIL.
    cdef Prefix no_prefix
    cdef Match no_match

    cdef int begin(self, Lattice lattice, list arc_scores) except -1
    cdef bint parse(self) except -1 nogil
    cdef Prefix* follow(self, Prefix* prefix, int32_t arc, int32_t label) except NULL nogil
    cdef Match* advance(self, Match* match, int32_t arc, Constituent* filler) except NULL nogil
    cdef Match* start_match(self, size_t table, int32_t start, int32_t arc, Constituent* filler) except NULL nogil
    cdef int arrive(self, Match* match) except -1 nogil
    cdef int scan(self, int32_t arc) except -1 nogil
    cdef int fill_cell(self, int32_t start, int32_t end) except -1 nogil
    cdef int complete(self, Match* match, int32_t end) except -1 nogil
    cdef Constituent* new_constituent(self, int32_t start, int32_t end, int32_t label) except NULL nogil
    cdef int apply(self, Constituent* parent, const RuleGroup* group, const Match* match) except -1 nogil
    cdef int visit_below(self, Constituent* top, vector[Constituent*]* visited) except -1 nogil
    cdef bint closes_cycle(self, Constituent* parent, const Match* match) except -1 nogil
    cdef bint make_root(self, size_t first) except -1 nogil
