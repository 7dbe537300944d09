"""Confusion networks as a rule source. Arc n of the decoder's input is slot n, and its rules are the slot's choices."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t
from libcpp.vector cimport vector

from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport FAILED, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource

import numpy as np

cdef uint8_t[2] ONLY_LINK = [0, 0]


@cython.final
cdef class SlotRules(RuleSource):
    """`choices` has a row for each slot, of ids in `words` or -1 for no word. `values` has a row for each choice."""

    cdef Vocabulary words
    cdef const int32_t[::1] choices
    cdef const int64_t[::1] offsets
    cdef const float[:, ::1] values
    cdef vector[int32_t] columns

    def __cinit__(self, choices, Vocabulary words not None, values, feature_names):
        if values.shape != (len(choices.values), len(feature_names)) or not np.isfinite(values).all():
            raise ValueError("each choice needs a finite value for each feature")
        if choices.values.max(initial=-1) >= len(words):
            raise ValueError("a choice is outside the vocabulary")
        self.labels, self.feature_names = Vocabulary(["X"]), list(feature_names)
        self.words, self.choices, self.offsets, self.values = words, choices.values, choices.offsets, values
        self.columns = range(len(feature_names))

    cpdef Matcher match(self, Lattice lattice):
        cdef SlotMatcher matcher = SlotMatcher()
        matcher.source, matcher.target_words = self, self.words
        matcher.slots = min(len(lattice), len(self.offsets) - 1)
        return matcher


@cython.final
@cython.internal
cdef class SlotMatcher(Matcher):
    cdef SlotRules source
    cdef int32_t slots

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return arc + 1 if node == ROOT and arc < self.slots else NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        if node == ROOT:
            return 0
        cdef const int32_t* columns = self.source.columns.data()
        cdef const int32_t* word
        cdef const float* values
        cdef int32_t width = self.source.columns.size(), length
        cdef int64_t choice
        for choice in range(self.source.offsets[node - 1], self.source.offsets[node]):
            word = &self.source.choices[choice]
            length = word[0] >= 0
            values = &self.source.values[choice, 0]
            found.push_back(Rule(0, length, width, length, word, columns, values, &ONLY_LINK[0]))
        return 0
