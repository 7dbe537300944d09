# From the instances of one source side to its scored rules.
#
#     scorer.clear()
#     scorer.add(&instance, target_count)       # for each
#     scorer.append_rules(&sample, &cells)      # bodies, as in records.pxd

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport AlignedCorpus
from hiero.grammar.count_model cimport CountModel
from hiero.grammar.extractor cimport Instance
from hiero.grammar.orientation cimport Sighting
from hiero.grammar.senses cimport SenseComparer

cdef enum Feature:  # see features.py
    E_GIVEN_F, F_GIVEN_E, LEX_E_GIVEN_F, LEX_F_GIVEN_E, RULE, GAPS, SWAP, UNLINKED_F, UNLINKED_E, COUNT, COUNT_F,
    COUNT_E, ORIENTATIONS, GAP_ORIENTATIONS = ORIENTATIONS + 6,
    FORCED_E_GIVEN_F, FORCED_F_GIVEN_E, UNUSED, SENSE,
    COHERENCE, SAMPLES, SUPPORT, SINGLETON_F, SINGLETON_FE, FEATURE_COUNT

# Counts are fixed-point numbers, so that a sum does not depend on the order of its terms.
ctypedef uint64_t Count


cdef inline Count count_of(const Instance* rule) noexcept nogil:
    return (<Count>1 << 30) // rule.share if rule.share > 1 else <Count>1 << 30


cdef inline double real_count(Count count) noexcept nogil:
    return <double>count / (1 << 30)


cdef inline size_t count_class(double count) noexcept nogil:
    """For Good-Turing smoothing, a fractional count is rounded up."""
    return <size_t>(count + 0.99999)


cdef inline void lexical_weights(
    AlignedCorpus corpus, const Instance* rule, float* source, float* target
) noexcept nogil:
    cdef uint32_t rest = rule.source.words
    source[0] = target[0] = 0
    while rest:
        source[0] += corpus.source[rule.source.start + lowest_bit(rest)].weight
        rest &= rest - 1
    rest = rule.target.words
    while rest:
        target[0] += corpus.target[rule.target.start + lowest_bit(rest)].weight
        rest &= rest - 1


cdef struct Sample:
    int64_t occurrences  # of the source side's words
    int64_t productive  # those that gave a rule
    double scale  # the occurrences in the whole corpus for each of these


cdef struct Tally:
    uint64_t target_hash
    uint64_t links_hash
    Count count
    const Instance* example
    uint32_t support  # occurrences
    float target_count
    float source_weight
    float target_weight


@cython.final
cdef class RuleScorer:
    cdef AlignedCorpus corpus
    cdef vector[int] features
    cdef vector[double] discounts
    cdef double min_count, min_gapped_count
    cdef size_t max_rules
    cdef vector[Tally] tallies
    cdef bint counts_orientations
    cdef vector[Sighting] sightings
    cdef vector[uint8_t] links
    cdef Count total
    cdef bint only_repeated
    cdef CountModel count_model  # or None
    cdef SenseComparer senses  # or None
    cdef uint64_t source_key

    cdef void clear(self) noexcept nogil
    cdef int add(self, const Instance* rule, float target_count) except -1 nogil
    cdef int append_rules(self, const Sample* sample, vector[int32_t]* cells) except -1 nogil
    cdef int find_links(self, const Instance* rule) except -1 nogil
    cdef void merge(self) noexcept nogil
    cdef void drop_unused(self) noexcept nogil
    cdef void reestimate(self, const Tally* tally, float* values) noexcept nogil
    cdef int append_rule(
        self, const Tally* tally, const Sample* sample, float* values, vector[int32_t]* cells
    ) except -1 nogil
    cdef double target_frequency(self, const Instance* rule) noexcept nogil
