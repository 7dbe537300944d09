"""The rule sources that the decoder brings itself: glue and pass-through."""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from hiero.corpus.vocabulary cimport Vocabulary
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport FAILED, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START

# With a space, like the sentence markers, so that no grammar can use them.
GLUED, SENTENCE = " glued", " sentence"

cdef enum:
    GLUED_LABEL, SENTENCE_LABEL
cdef enum:
    AFTER_START = 1, AFTER_GLUED, FIRST_PIECE, NEXT_PIECE, WHOLE, EMPTY

cdef int32_t ONLY_FEATURE = 0
cdef float ONE = 1
cdef uint8_t[2] ONLY_LINK = [0, 0]
cdef int32_t[2] START_GAP = [0, -1]
cdef int32_t[2] GAP_GAP = [-1, -2]
cdef int32_t[2] GAP_END = [-1, 1]
cdef int32_t[2] START_END = [0, 1]


cdef inline Rule glue_rule(int32_t label, const int32_t* target, bint counted) noexcept nogil:
    return Rule(label, 2, counted, 0, target, &ONLY_FEATURE, &ONE, NULL)


@cython.final
cdef class GlueRules(RuleSource):
    """Joins pieces from left to right, between the sentence markers.

        glued -> <s> FIRST | glued NEXT            sentence -> glued </s> | <s> </s>

    The feature counts the joins or, with `count_first`, the pieces. With no `next_labels`, the one piece must span
    the input.
    """

    cdef vector[bint] may_be_first, may_be_next
    cdef bint count_first

    def __cinit__(self, first_labels, next_labels, str feature, bint count_first):
        self.labels = Vocabulary([GLUED, SENTENCE, *first_labels, *next_labels])
        self.may_be_first = [label in first_labels for label in self.labels]
        self.may_be_next = [label in next_labels for label in self.labels]
        self.target_words = Vocabulary([SENTENCE_START, SENTENCE_END])
        self.feature_names, self.count_first = [feature], count_first

    cpdef Matcher match(self, Lattice lattice):
        cdef GlueMatcher matcher = GlueMatcher()
        matcher.source, matcher.start_arc, matcher.target_words = self, len(lattice), self.target_words
        return matcher


@cython.final
@cython.internal
cdef class GlueMatcher(Matcher):
    cdef GlueRules source
    cdef int32_t start_arc

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        if arc == self.start_arc and node == ROOT:
            return AFTER_START
        if arc == self.start_arc + 1 and node == AFTER_GLUED:
            return WHOLE
        if arc == self.start_arc + 1 and node == AFTER_START:
            return EMPTY
        return NO_NODE

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        if node == ROOT and label == GLUED_LABEL:
            return AFTER_GLUED
        if node == AFTER_START and self.source.may_be_first[label]:
            return FIRST_PIECE
        if node == AFTER_GLUED and self.source.may_be_next[label]:
            return NEXT_PIECE
        return NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        if node == FIRST_PIECE:
            found.push_back(glue_rule(GLUED_LABEL, START_GAP, self.source.count_first))
        elif node == NEXT_PIECE:
            found.push_back(glue_rule(GLUED_LABEL, GAP_GAP, True))
        elif node == WHOLE:
            found.push_back(glue_rule(SENTENCE_LABEL, GAP_END, False))
        elif node == EMPTY:
            found.push_back(glue_rule(SENTENCE_LABEL, START_END, False))
        return 0


@cython.final
cdef class PassThroughRules(RuleSource):
    """Translates each input word as itself and the `suffix`. `values` has the feature's value for each label."""

    cdef vector[float] values
    cdef str suffix

    def __cinit__(self, values, str feature, str suffix not None=""):
        self.labels, self.values = Vocabulary(values), list(values.values())
        self.feature_names, self.suffix = [feature], suffix

    cpdef Matcher match(self, Lattice lattice):
        cdef PassThroughMatcher matcher = PassThroughMatcher()
        matcher.lattice, matcher.word_arcs, matcher.source = lattice, len(lattice), self
        matcher.target_words = lattice.words
        if self.suffix:  # the markers, which start with a space, get none
            matcher.target_words = Vocabulary([word + self.suffix * (word[:1] != " ") for word in lattice.words])
        return matcher


@cython.final
@cython.internal
cdef class PassThroughMatcher(Matcher):
    cdef Lattice lattice
    cdef int32_t word_arcs
    cdef PassThroughRules source

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return arc + 1 if node == ROOT and arc < self.word_arcs else NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        if node == ROOT:
            return 0
        cdef const int32_t* word = &self.lattice.arcs[node - 1].word
        cdef size_t label
        for label in range(self.source.values.size()):
            found.push_back(Rule(label, 1, 1, 1, word, &ONLY_FEATURE, &self.source.values[label], &ONLY_LINK[0]))
        return 0
