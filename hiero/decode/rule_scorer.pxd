cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int32_t, uint64_t
from libcpp.atomic cimport atomic
from libcpp.mutex cimport mutex
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.feature cimport Phrase, Scorer, append
from hiero.decode.forest cimport (
    Edge, Prefix, RuleGroup, ScoredRule, child_of, gap_order_of, runs_of, states_of,
)
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport Rule


cdef struct Table:
    PyObject* matcher  # for the current sentence
    int32_t max_span
    int32_t rule_limit
    bint fallback
    bint at_start
    double handicap  # taken off the score of each of its rules
    bint lasting  # whether its rules are the same in every sentence
    int32_t start_marker  # among its target words
    int32_t end_marker
    vector[int32_t] own_labels  # for each label of the system, the source's, or -1
    vector[int32_t] system_labels
    vector[int32_t] columns  # for each feature of the source, its place among the system's, or -1 if unscored
    vector[double] weights


cdef struct RuleList:  # a rule source's answer for one source side
    const Rule* rules
    size_t count


@cython.final
cdef class RuleCache:
    cdef mutex lock  # never taken with the GIL, since its holder needs that to raise MemoryError
    cdef HashMap groups
    cdef Arena arena
    cdef atomic[size_t] bytes_held

    cdef bint find(self, uint64_t key, RuleGroup** groups) noexcept nogil
    cdef int store(self, uint64_t key, RuleGroup** groups) except -1 nogil


@cython.final
cdef class RuleScorer:
    cdef vector[Table] tables
    cdef vector[PyObject*] scorers
    cdef vector[double] scorer_weights
    cdef double word_weight
    cdef bint count_markers
    cdef RuleCache cache
    cdef list sources, matchers, scorer_objects
    cdef Arena scratch, lists
    cdef HashMap list_by_prefix
    cdef vector[Rule] found
    cdef vector[Ranked] ranking
    cdef vector[float] run_scores

    cdef int begin(self, Lattice lattice, RuleCache cache) except -1
    cdef const RuleList* rules_of(self, const Prefix* prefix) except NULL nogil
    cdef int attach_rules(self, Prefix* prefix, Arena* arena) except -1 nogil
    cdef int add_group(self, Prefix* prefix, int32_t label, Arena* arena) except -1 nogil
    cdef int32_t counted_words(self, int32_t table, const Rule* rule) noexcept nogil
    cdef int score_runs(self, int32_t table, const Rule* rule, int32_t gaps, ScoredRule* scored) except -1 nogil


cdef inline int fill_gaps(
    RuleScorer scorer, size_t feature, const ScoredRule* rule, const Edge* edge, Phrase* phrase
) except -1 nogil:
    """Join a rule's runs of words with an edge's children. The phrase's score is just what the joins add."""
    cdef int32_t gaps = edge.application.group.gaps, i
    cdef const uint64_t* runs = runs_of(rule, gaps, feature)
    cdef const unsigned char* order = gap_order_of(rule, gaps, scorer.scorers.size())
    phrase[0] = Phrase(runs[0], 0)
    for i in range(gaps):
        append(<Scorer>scorer.scorers[feature], phrase, states_of(child_of(edge, order[i]))[feature])
        append(<Scorer>scorer.scorers[feature], phrase, runs[i + 1])
    return 0
