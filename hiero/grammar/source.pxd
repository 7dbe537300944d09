# How the decoder asks for rules. A rule source is a trie over source sides, which need not exist until it is walked:
#
#     matcher = source.match(lattice)             # once a sentence, with the GIL
#     node = matcher.follow_word(ROOT, arc)       # 的
#     node = matcher.follow_gap(node, label)      # 的 [X]
#     matcher.rules(node, &rules)
#
# One thread uses a matcher. Many matchers of one source are in use at once.

from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.lattice cimport Lattice

ctypedef int64_t Node  # a prefix of source sides: ROOT, or any positive number of the matcher's choice

cdef enum:
    FAILED = -2  # an exception is set
    NO_NODE = -1  # no source side starts like this
    ROOT = 0
    MAX_RULE_SYMBOLS = 255  # on either side


# The arrays live as long as the matcher. The decoder trusts every id in them, so a source that reads a file checks
# them first; and a rule's target holds each gap of its source side exactly once.
cdef struct Rule:
    int32_t label  # of the left-hand side, in RuleSource.labels
    int32_t length
    int32_t feature_count
    int32_t link_count
    const int32_t* target  # words of Matcher.target_words, and gap_symbol(k) for the source side's gap k
    const int32_t* features  # positions in RuleSource.feature_names
    const float* values  # finite
    const uint8_t* links  # between words: source symbol, target symbol, source symbol...; gaps count as symbols


cdef inline int32_t gap_symbol(int32_t gap) noexcept nogil:
    """Gaps 0, 1... are the symbols -1, -2... The function is its own inverse."""
    return -1 - gap


cdef class Matcher:
    cdef readonly Vocabulary target_words  # the source's own, or a small one made for this sentence

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil
    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil
    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil


cdef class RuleSource:
    cdef readonly Vocabulary labels
    cdef readonly list feature_names
    # If set, every matcher uses these words, and a source side has the same rules in the same order wherever it
    # stands, so the decoder keeps its work on them from one sentence to the next.
    cdef readonly Vocabulary target_words

    cpdef Matcher match(self, Lattice lattice)
