"""Features that other decoders work out for each rule instead of storing them: phrase, arity and OOV penalties."""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcpy
from hiero.core.memory cimport Arena, arena_allocate, arena_free
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport FAILED, Matcher, Node, Rule, RuleSource


@cython.final
cdef class TalliedRules(RuleSource):
    """The rules of another source, with more features.

    Each name in `each_rule` is 1. Of `by_arity`, the name at the rule's number of gaps is 1. `unknown` maps a name
    to a container of words, and counts the target words that are not in it. Unless `lasting`, the decoder keeps
    nothing of this source from one sentence to the next.
    """

    cdef RuleSource inner
    cdef list containers
    cdef int32_t first, constants, arities
    cdef vector[vector[uint8_t]] unknown

    def __cinit__(self, RuleSource inner not None, each_rule=(), by_arity=(), unknown=None, bint lasting=True):
        unknown = unknown or {}
        self.inner, self.labels, self.containers = inner, inner.labels, list(unknown.values())
        self.first, self.constants, self.arities = len(inner.feature_names), len(each_rule), len(by_arity)
        self.feature_names = [*inner.feature_names, *each_rule, *by_arity, *unknown]
        if lasting and inner.target_words is not None:
            self.target_words = inner.target_words
            self.unknown = self.flags(self.target_words)

    cdef list flags(self, words):
        return [bytes([word not in container for word in words]) for container in self.containers]

    cpdef Matcher match(self, Lattice lattice):
        cdef TalliedMatcher matcher = TalliedMatcher()
        matcher.source, matcher.inner = self, self.inner.match(lattice)
        matcher.target_words, matcher.unknown = matcher.inner.target_words, &self.unknown
        if self.target_words is None:
            matcher.own_unknown = self.flags(matcher.target_words)
            matcher.unknown = &matcher.own_unknown
        return matcher


@cython.final
@cython.internal
cdef class TalliedMatcher(Matcher):
    cdef TalliedRules source
    cdef Matcher inner
    cdef vector[vector[uint8_t]]* unknown
    cdef vector[vector[uint8_t]] own_unknown
    cdef vector[int32_t] features
    cdef vector[float] values
    cdef Arena arena

    def __dealloc__(self):
        arena_free(&self.arena)

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return self.inner.follow_word(node, arc)

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        return self.inner.follow_gap(node, label)

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef size_t i, first = found.size()
        self.inner.rules(node, found)
        for i in range(first, found.size()):
            self.tally(&found[0][i])
        return 0

    cdef int add(self, int32_t feature, float value) except -1 nogil:
        if value:
            self.features.push_back(self.source.first + feature)
            self.values.push_back(value)
        return 0

    cdef const void* joined(self, const void* old, size_t old_count, const void* added) except NULL nogil:
        cdef char* both = <char*>arena_allocate(&self.arena, 4 * (old_count + self.values.size()))
        memcpy(both, old, 4 * old_count)
        memcpy(both + 4 * old_count, added, 4 * self.values.size())
        return both

    cdef int tally(self, Rule* rule) except -1 nogil:
        cdef int32_t i, symbol, count, gaps = 0
        self.features.clear()
        self.values.clear()
        for i in range(self.source.constants):
            self.add(i, 1)
        for symbol in rule.target[:rule.length]:
            gaps += symbol < 0
        self.add(self.source.constants + gaps, gaps < self.source.arities)
        for i in range(<int32_t>self.unknown.size()):
            count = 0
            for symbol in rule.target[:rule.length]:
                if symbol >= 0:
                    count += self.unknown.data()[i][symbol]
            self.add(self.source.constants + self.source.arities + i, count)
        if not self.values.empty():
            rule.features = <const int32_t*>self.joined(rule.features, rule.feature_count, self.features.data())
            rule.values = <const float*>self.joined(rule.values, rule.feature_count, self.values.data())
            rule.feature_count += self.values.size()
        return 0
