"""Scores each hierarchical rule by the orientation that its place in the rule above gives it.

A rule is scored at once as monotone on both sides, which it is if it is glued. Each end of its state says what being
swapped or discontinuous there would add. Beside a gap, a run of words says instead how the gap stands, and the join
settles the difference. A gap in a corner of its rule stands as the rule does, so its filler waits with the rule.
"""

cimport cython
from libc.math cimport lrintf
from libc.stdint cimport int32_t, uint32_t, uint64_t

from hiero.decode.feature cimport Phrase, Scorer
from hiero.grammar.aligned cimport MAX_GAPS
from hiero.grammar.orientation cimport (
    DISCONTINUOUS, INHERITED, MONOTONE, ORIENTATION_VALUES, SWAPPED, TOWARDS_NEXT,
)
from hiero.grammar.source cimport Rule, gap_symbol
from hiero.phrase.rule_values cimport RuleValues

# A state is its left end, then its right end. An end up to INHERITED is an orientation. Any other is two differences
# of 16 bits, for SWAPPED and DISCONTINUOUS, in steps that are coarse enough to let hypotheses recombine.
cdef enum:
    STEPS = 4  # in a difference of 1
    ZERO = 0x4000
    NO_DIFFERENCES = 0x40004000


cdef inline uint32_t waiting(int32_t swapped, int32_t discontinuous) noexcept nogil:
    return min(max(ZERO + swapped, 1), 2 * ZERO - 1) << 16 | min(max(ZERO + discontinuous, 1), 2 * ZERO - 1)


cdef inline int32_t difference(uint32_t end, uint32_t orientation) noexcept nogil:
    if end <= INHERITED or orientation not in (SWAPPED, DISCONTINUOUS):
        return 0
    return <int32_t>(end >> 16 if orientation == SWAPPED else end & 0xFFFF) - ZERO


cdef inline uint32_t both(uint32_t one, uint32_t other) noexcept nogil:
    return waiting(
        difference(one, SWAPPED) + difference(other, SWAPPED),
        difference(one, DISCONTINUOUS) + difference(other, DISCONTINUOUS),
    )


cdef inline int32_t in_steps(float value) noexcept nogil:
    return lrintf(STEPS * min(max(value, -100), 100))


cdef inline uint32_t end_of(const float* values) noexcept nogil:
    return waiting(in_steps(values[SWAPPED] - values[MONOTONE]), in_steps(values[DISCONTINUOUS] - values[MONOTONE]))


@cython.final
cdef class OrientationScorer(Scorer):
    """`names` are the rules' six orientation features, and then the code for their gaps."""

    cdef object names
    cdef RuleValues reader

    def __cinit__(self, names):
        if len(names) != ORIENTATION_VALUES + 1:
            raise ValueError("the orientation feature reads seven values")
        self.names = names

    cdef int prepare(self, tables) except -1:
        self.reader = RuleValues(tables, self.names)
        return 0

    cdef int rule(self, int32_t table, const Rule* rule, uint64_t* runs, float* score) except -1 nogil:
        cdef float[ORIENTATION_VALUES + 1] values
        cdef int32_t symbol
        cdef uint32_t gap
        self.reader.read(table, rule, values)
        cdef uint32_t code = <uint32_t>min(max(values[ORIENTATION_VALUES], 0), 0xFFFF)
        cdef uint64_t left = end_of(values)
        score[0] = values[MONOTONE] + values[TOWARDS_NEXT + MONOTONE]
        for symbol in rule.target[:rule.length]:
            if symbol < 0:
                gap = code >> 4 * gap_symbol(symbol) if gap_symbol(symbol) < MAX_GAPS else 0
                runs[0], left = left << 32 | marker(gap & 3), marker(gap >> 2 & 3)
                runs += 1
        runs[0] = left << 32 | end_of(&values[TOWARDS_NEXT])
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef uint32_t left = phrase.state >> 32, before = <uint32_t>phrase.state
        cdef uint32_t after = following >> 32, right = <uint32_t>following
        phrase.score += <float>(difference(after, before) + difference(before, after)) / STEPS
        if before == INHERITED:
            left = both(left, after)
        if after == INHERITED:
            right = both(right, before)
        phrase.state = <uint64_t>left << 32 | right
        return 0


cdef inline uint32_t marker(uint32_t orientation) noexcept nogil:
    """MONOTONE is 0, and a state must not be."""
    return orientation if orientation != MONOTONE else <uint32_t>NO_DIFFERENCES
