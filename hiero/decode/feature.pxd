# Stateful features. Such a feature scores single target words, and corrects the score where two phrases are joined.
# What it must remember of a phrase is a 64-bit state, which is 0 for the empty phrase. Stateless features need none
# of this: they are values on rules and arcs.

from libc.stdint cimport int32_t, uint64_t

from hiero.grammar.source cimport Rule


cdef struct Phrase:
    uint64_t state
    float score  # -inf forbids the phrase


cdef class Scorer:
    cdef int prepare(self, tables) except -1
    cdef int begin(self, list vocabularies) except -1
    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil
    cdef int rule(self, int32_t table, const Rule* rule, uint64_t* runs, float* score) except -1 nogil
    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil


cdef inline int append(Scorer scorer, Phrase* phrase, uint64_t following) except -1 nogil:
    if phrase.state and following:
        return scorer.join(phrase, following)
    phrase.state |= following
    return 0
