# The rules that fit both sentences of one training pair, scored as if the corpus lacked that pair.
#
#     rules.begin(pair)
#     if rules.side(key, &side):    # some source side starts like this
#         rules.usable[side.first:side.end]

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libcpp.deque cimport deque
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.forced.repeated cimport KnownRule, KnownSide, RepeatedRules
from hiero.grammar.aligned cimport AlignedCorpus
from hiero.grammar.extractor cimport Instance


cdef struct Pair:  # where its sentences lie in the corpus
    uint32_t source
    uint32_t target
    int32_t source_length
    int32_t target_length


cdef struct OwnRule:  # one that the pair's links give
    uint64_t key
    double count
    const Instance* example
    int32_t next  # with the same source side, or -1


cdef struct PairSide:
    double count  # in this pair
    int32_t own  # its first OwnRule, or -1
    int32_t first  # among the usable rules; -1 until they are first asked for
    int32_t end


cdef struct UsableRule:
    uint64_t key
    uint64_t source_key
    uint64_t target_key
    double score
    int32_t target  # its place in `symbols`
    int32_t length
    int32_t lead  # the words before the target side's first gap


@cython.final
cdef class PairRules:
    cdef AlignedCorpus corpus
    cdef RepeatedRules known
    cdef double singleton, singleton_per_word
    cdef size_t borrowed_limit
    cdef Pair pair
    cdef vector[int32_t] target  # the sentence
    cdef uint64_t signature
    cdef vector[Instance] instances
    cdef vector[OwnRule] own
    cdef deque[PairSide] sides
    cdef HashMap own_numbers, side_numbers, target_counts
    cdef vector[UsableRule] usable
    cdef vector[int32_t] symbols
    # What each word is likely to add to a score, summed from the start of its sentence. Pruning compares by them.
    cdef vector[double] source_prices, target_prices

    cdef int begin(self, Pair pair) except -1 nogil
    cdef int add_own(self, const Instance* rule) except -1 nogil
    cdef int side(self, uint64_t key, const PairSide** found) except -1 nogil
    cdef int collect(self, uint64_t key, PairSide* side, const KnownSide* known) except -1 nogil
    cdef bint fits(self, const int32_t* symbols, int length) noexcept nogil
    cdef double left_out(
        self, const KnownRule* rule, double own_count, double source_count, uint64_t target_key
    ) noexcept nogil
    cdef int add_usable(self, UsableRule rule, const int32_t* symbols) except -1 nogil
