cimport cython
from libc.stdint cimport int32_t, uint64_t, uint8_t
from libcpp.vector cimport vector

from hiero.core.heap cimport Ranked
from hiero.core.memory cimport Arena
from hiero.decode.chart cimport Chart
from hiero.decode.forest cimport Constituent, Hypothesis
from hiero.grammar.lattice cimport Arc
from hiero.grammar.orientation cimport ORIENTATION_VALUES
from hiero.phrase.rule_values cimport RuleValues

cdef enum:
    WINDOW = 64  # positions; nothing further than this beyond the first untranslated one is translated out of order
    TOO_FAR = 255


cdef struct Orientations:  # follows the states of a phrase's Hypothesis
    float[ORIENTATION_VALUES] values
    uint64_t key  # a hash of those towards the next phrase
    float ahead  # the best that they can score


cdef struct Span:
    Constituent phrases  # a hypothesis for each translation, the most promising first
    Span* next  # with the same start
    double estimate


@cython.final
cdef class Options:
    cdef RuleValues reader
    cdef vector[double] weights  # of the orientations
    cdef size_t features
    cdef int32_t final  # the position after the last word
    cdef vector[Span*] spans  # by start
    cdef vector[double] to_final  # by position: the estimate for the rest of the input
    # By position * WINDOW + a length less one:
    cdef vector[double] estimates
    cdef vector[uint8_t] distances  # in words, along the shortest path
    cdef Arena arena
    cdef vector[Ranked] ranking

    cdef int collect(self, Chart chart) except -1 nogil
    cdef int add_span(self, Chart chart, const Constituent* parsed) except -1 nogil
    cdef double best_of(self, const float* values, int32_t first) noexcept nogil
    cdef int look_ahead(self) except -1 nogil
    cdef int measure(self, vector[Arc] arcs) except -1 nogil


cdef inline void* after_states(const Hypothesis* hypothesis, size_t features) noexcept nogil:
    return <uint64_t*>(hypothesis + 1) + features


cdef inline double estimate_between(Options options, int32_t start, int32_t end) noexcept nogil:
    """The best score of translating a stretch on its own, or -inf. It ends the input, or lies within a window."""
    if end == options.final:
        return options.to_final[start]
    return options.estimates[<size_t>start * WINDOW + end - start - 1] if end > start else 0


cdef inline int32_t distance_between(Options options, int32_t one, int32_t other) noexcept nogil:
    cdef int32_t start = min(one, other), length = max(one, other) - start
    if length > WINDOW:
        return TOO_FAR
    return options.distances[<size_t>start * WINDOW + length - 1] if length else 0
