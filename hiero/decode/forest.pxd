# The structures of one search, in the order in which they are made. All live in arenas.
#
# Parsing finds Constituents and the Applications that build them, taking all rules of one source side together.
# Cube pruning then splits each constituent into Hypotheses, one for each feature state, and each application into
# Edges, one for each choice of rule and child hypotheses. Those are the forest that every kind of output reads.

from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy

from hiero.core.memory cimport Arena, arena_allocate
from hiero.grammar.source cimport Node


# Followed in memory by the states of its runs of words (for each feature, one more run than gaps), then by the
# numbers of its gaps in target order.
cdef struct ScoredRule:
    float score  # weighted, with the stateful features' scores for its runs of words
    int32_t index  # in the answer of Matcher.rules


# The rules that share a source side and a label. Followed in memory by its ScoredRules, best first.
cdef struct RuleGroup:
    RuleGroup* next  # the same source side under another label
    int32_t label
    int32_t gaps
    int32_t size
    int32_t stride


cdef struct Prefix:  # the start of a source side in one table
    Node node
    uint64_t key  # a hash of the table and the symbols, the same in every sentence
    int32_t table
    int32_t gaps
    RuleGroup* groups  # the rules that end here
    int32_t last_label  # the last gap that was followed, and where it led
    Prefix* after_last_label


cdef struct Match:  # a prefix laid over the input: a dotted rule
    Prefix* prefix
    Match* previous  # without its last symbol; NULL if that is its only one
    Match* next  # in the chart's lists
    Constituent* filler  # what the last symbol covers: a constituent, or else an arc
    int32_t arc
    int32_t start
    int32_t width  # in words
    float arc_score


cdef struct Application:  # followed in memory by the constituents in its gaps, in source order
    Application* next
    const RuleGroup* group
    const Match* match  # NULL at the root, which only gathers the constituents that span the input
    float arc_score
    float estimate  # of its best rule here


cdef struct Constituent:
    int32_t start
    int32_t end
    int32_t label
    int32_t width
    Application* applications
    double inside  # estimates: the best score of the constituent, and of the rest of the sentence
    double outside
    char* hypotheses  # best first
    int32_t hypothesis_count
    int32_t stride
    uint64_t visit  # for the chart's searches along unary rules


cdef struct Edge:  # followed in memory by its choices: the rank of its rule, then of each child hypothesis
    Edge* next
    const Application* application
    double score  # with the best derivation of each child


cdef struct Hypothesis:  # followed in memory by one state for each stateful feature
    double score
    Edge* edges  # the best one first


cdef inline size_t rule_stride(int32_t gaps, size_t features) noexcept nogil:
    return sizeof(ScoredRule) + 8 * features * (gaps + 1) + (gaps + 7) // 8 * 8


cdef inline ScoredRule* rule_at(const RuleGroup* group, int32_t rank) noexcept nogil:
    return <ScoredRule*>(<char*>(group + 1) + <size_t>rank * group.stride)


cdef inline uint64_t* runs_of(const ScoredRule* rule, int32_t gaps, size_t feature) noexcept nogil:
    return <uint64_t*>(rule + 1) + feature * (gaps + 1)


cdef inline uint8_t* gap_order_of(const ScoredRule* rule, int32_t gaps, size_t features) noexcept nogil:
    return <uint8_t*>runs_of(rule, gaps, features)


cdef inline Constituent** fillers_of(const Application* application) noexcept nogil:
    return <Constituent**>(application + 1)


cdef inline Hypothesis* hypothesis_at(const Constituent* constituent, int32_t rank) noexcept nogil:
    return <Hypothesis*>(constituent.hypotheses + <size_t>rank * constituent.stride)


cdef inline uint64_t* states_of(const Hypothesis* hypothesis) noexcept nogil:
    return <uint64_t*>(hypothesis + 1)


cdef inline size_t edge_size(int32_t gaps) noexcept nogil:
    return sizeof(Edge) + sizeof(int32_t) * (gaps + 1)


cdef inline int32_t* choices_of(const Edge* edge) noexcept nogil:
    return <int32_t*>(edge + 1)


cdef inline Hypothesis* child_of(const Edge* edge, int32_t gap) noexcept nogil:
    return hypothesis_at(fillers_of(edge.application)[gap], choices_of(edge)[gap + 1])


cdef inline void recombine(Hypothesis* kept, const Hypothesis* other) noexcept nogil:
    """Add the one edge of a hypothesis with the same states."""
    cdef Edge* edge = other.edges
    if edge.score > kept.score:
        edge.next = kept.edges
        kept[0] = other[0]
    else:
        edge.next = kept.edges.next
        kept.edges.next = edge


cdef inline int move_edges(Hypothesis* hypothesis, Arena* arena, bint keep_alternatives) except -1 nogil:
    cdef Edge** link = &hypothesis.edges
    cdef size_t size
    if not keep_alternatives:
        hypothesis.edges.next = NULL
    while link[0] != NULL:
        size = edge_size(link[0].application.group.gaps)
        link[0] = <Edge*>memcpy(arena_allocate(arena, size), link[0], size)
        link = &link[0].next
    return 0


cdef inline int32_t first_free_choice(const int32_t* choices, int32_t count) noexcept nogil:
    """Advancing only choices from this one on reaches every combination exactly once, with no record of visits."""
    cdef int32_t first = max(count - 1, 0)
    while first and choices[first] == 0:
        first -= 1
    return first
