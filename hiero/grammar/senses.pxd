# Bilingual sense similarity (Chen, Foster and Kuhn 2010): the cosine of the contexts of a rule's two sides.
#
#     comparer.add(&instance, target_hash)         # for each instance of a source side
#     comparer.describe_source()
#     comparer.similarity(&instance, target_hash)  # for each of its rules

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashmap cimport HashMap
from hiero.grammar.aligned cimport AlignedCorpus
from hiero.grammar.extractor cimport Instance

cdef enum:
    TRANSLATIONS = 4  # kept for each source word
    SOURCE_BAG = 100  # the context words kept for a side
    TARGET_BAG = 30


cdef struct Weighted:
    int32_t word
    float weight


cdef struct Keyed:
    uint64_t key
    const Instance* rule


@cython.final
cdef class Senses:
    cdef readonly dict arrays
    cdef const float[::1] source_rarities, target_rarities  # minus the logarithm of each word's share of the corpus
    cdef const Weighted[::1] translations
    cdef const uint64_t[::1] keys  # of the frequent target sides
    cdef uint64_t homes
    cdef const int64_t[::1] starts  # of each slot's bag
    cdef const Weighted[::1] bags


@cython.final
cdef class SenseComparer:
    cdef AlignedCorpus corpus
    cdef Senses senses
    cdef vector[Keyed] instances
    cdef HashMap counts
    cdef vector[Weighted] bag, mapped
    cdef float mapped_length

    cdef void clear(self) noexcept nogil
    cdef int add(self, const Instance* rule, uint64_t key) except -1 nogil
    cdef int describe_source(self) except -1 nogil
    cdef float similarity(self, const Instance* rule, uint64_t target_hash) except -1 nogil
    cdef int fill_bag(self, const Keyed* first, const Keyed* end, bint of_target) except -1 nogil
    cdef float cosine(self, const Weighted* bag, int64_t size) noexcept nogil
    cdef tuple frequent_targets(self)
