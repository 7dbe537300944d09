# A word-aligned corpus, laid out so that a rule can be checked and scored from the tokens under it alone.
#
# Each side is one run of tokens, with a BOUNDARY after each sentence and MARGIN more at both ends. A position that
# `holds` accepts may therefore be moved by two spans either way without another check. The arrays may come from a
# damaged file: any position or word that is read from them must be checked.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uint8_t

from align.consistency cimport Reach

cdef enum:
    BOUNDARY = -1
    MAX_SPAN = 32
    MAX_GAPS = 4
    MARGIN = 2 * MAX_SPAN + 2
    COUNTED_ORDERS = 4


cdef struct Lengths:  # bit n: the n + 1 source words from here may be...
    uint32_t phrases  # an initial phrase pair
    uint32_t gaps


# A word's links all lie inside any rule that holds it, so its factor of the lexical weight is the same in all of them.
# `weight` is the logarithm of that factor, or NaN if no rule may hold the token.
cdef struct SourceToken:
    Reach reach
    float weight


cdef struct TargetToken:
    int32_t word
    uint32_t first  # source position
    uint32_t links  # bit n: a link to the source position first + n
    float weight
    uint8_t[COUNTED_ORDERS] frequencies  # of the n-grams that start here, as in suffixes.pxd; only in an index


@cython.final
cdef class AlignedCorpus:
    cdef readonly object limits
    cdef readonly dict arrays
    cdef int max_span, max_symbols, max_gaps, min_gap, slack, gap_slack
    cdef bint shared_counts
    cdef int64_t source_size, target_size, target_word_count
    cdef const int32_t* words  # of the source side
    cdef const Lengths* lengths  # of each source position
    cdef const SourceToken* source
    cdef const TargetToken* target


cdef inline bint holds(int64_t size, int64_t position) noexcept nogil:
    return MARGIN <= position < size - MARGIN


cdef inline uint32_t low_bits(int count) noexcept nogil:
    """For a count from 0 to 32."""
    return <uint32_t>((<uint64_t>1 << count) - 1)
