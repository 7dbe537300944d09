"""Sparse features: a rule source that adds to another's rules the words that they drop or add, and their shape.

A feature's name says what it counts, so the names in a model's weights are all that has to be stored.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcpy, memset
from hiero.core.memory cimport Arena, arena_allocate, arena_free
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport FAILED, MAX_RULE_SYMBOLS, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource

import numpy as np

DROP, ADD, SHAPE = PREFIXES = "Drop:", "Add:", "Shape:"

cdef enum:
    NONE = -1
    GAP = -2
    SHAPE_CODES = 64  # a leading 1, then a bit for each of up to five runs: 1 for a gap, 0 for words


def shape_names():
    """As in `Shape:XwX>wX`: the source side's gaps and runs of words, then the target side's first and last."""
    runs = ("Xw", "wX", "XwX", "wXw", "XwXw", "wXwX", "wXwXw")
    return [f"{SHAPE}{source}>{ends}" for source in runs for ends in ("ww", "wX", "Xw", "XX")]


cdef int shape_code(str runs):
    return int("1" + runs.replace("X", "1").replace("w", "0"), 2)


@cython.final
cdef class SparseRules(RuleSource):
    cdef readonly RuleSource inner
    cdef dict dropped
    cdef const int32_t[::1] added  # by target word
    cdef int32_t[SHAPE_CODES][4] shapes

    def __cinit__(self, RuleSource inner not None, names):
        """`inner` has target words of its own. Names of other kinds than ours are ignored."""
        names = [name for name in names if name.startswith(PREFIXES)]
        self.inner, self.labels, self.target_words = inner, inner.labels, inner.target_words
        self.feature_names, self.dropped = [*inner.feature_names, *names], {}
        added, known_shapes = np.full(len(inner.target_words) + 1, NONE, np.int32), shape_names()
        memset(self.shapes, NONE, sizeof(self.shapes))
        for number, name in enumerate(names, len(inner.feature_names)):
            if name.startswith(DROP):
                self.dropped[name.removeprefix(DROP)] = number
            elif name.startswith(ADD):
                added[inner.target_words.find(name.removeprefix(ADD))] = number
            elif name in known_shapes:
                runs, ends = name.removeprefix(SHAPE).split(">")
                self.shapes[shape_code(runs)][shape_code(ends) & 3] = number
        self.added = added[:len(added) - 1]

    cpdef Matcher match(self, Lattice lattice):
        return SparseMatcher(self, lattice)


cdef struct Prefix:
    Node inner
    Node shorter
    int32_t last  # GAP, or the feature for dropping the last word, or NONE
    int32_t symbols
    int32_t shape


@cython.final
@cython.internal
cdef class SparseMatcher(Matcher):
    cdef SparseRules source
    cdef Matcher inner
    cdef vector[int32_t] dropped  # by arc
    cdef vector[Prefix] prefixes  # by node
    cdef vector[int32_t] counted
    cdef Arena arena

    def __cinit__(self, SparseRules source, Lattice lattice):
        self.source, self.inner, self.target_words = source, source.inner.match(lattice), source.target_words
        numbers = [source.dropped.get(word, NONE) for word in lattice.words]
        self.dropped = [numbers[arc.word] for arc in lattice.arcs]
        self.prefixes.push_back(Prefix(ROOT, ROOT, GAP, 0, 1))

    def __dealloc__(self):
        arena_free(&self.arena)

    cdef Node extend(self, Node node, Node inner, int32_t last) except FAILED nogil:
        cdef Prefix shorter = self.prefixes[node]
        if inner == NO_NODE or shorter.symbols == MAX_RULE_SYMBOLS:
            return NO_NODE
        if (last == GAP or shorter.last == GAP) and shorter.shape < SHAPE_CODES:
            shorter.shape = shorter.shape << 1 | (last == GAP)
        self.prefixes.push_back(Prefix(inner, node, last, shorter.symbols + 1, shorter.shape))
        return self.prefixes.size() - 1

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        return self.extend(node, self.inner.follow_gap(self.prefixes[node].inner, label), GAP)

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return self.extend(node, self.inner.follow_word(self.prefixes[node].inner, arc), self.dropped[arc])

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef size_t i, first = found.size()
        self.inner.rules(self.prefixes[node].inner, found)
        for i in range(first, found.size()):
            self.count(node, &found[0][i])
            if not self.counted.empty():
                self.append_counted(&found[0][i])
        return 0

    cdef int count(self, Node node, const Rule* rule) except -1 nogil:
        cdef uint8_t[MAX_RULE_SYMBOLS + 1] source_linked, target_linked
        cdef const Prefix* prefix = &self.prefixes[node]
        cdef int32_t i
        memset(source_linked, 0, prefix.symbols)
        memset(target_linked, 0, rule.length)
        for i in range(rule.link_count):
            source_linked[rule.links[2 * i]] = target_linked[rule.links[2 * i + 1]] = True
        self.counted.clear()
        if prefix.shape < SHAPE_CODES and rule.length:
            self.note(self.source.shapes[prefix.shape][2 * (rule.target[0] < 0) + (rule.target[rule.length - 1] < 0)])
        for i in range(rule.length):
            if not target_linked[i] and 0 <= rule.target[i] < self.source.added.shape[0]:
                self.note(self.source.added[rule.target[i]])
        while prefix.symbols:
            if not source_linked[prefix.symbols - 1]:
                self.note(prefix.last)
            prefix = &self.prefixes[prefix.shorter]
        return 0

    cdef inline int note(self, int32_t feature) except -1 nogil:
        if feature >= 0:
            self.counted.push_back(feature)
        return 0

    cdef int append_counted(self, Rule* rule) except -1 nogil:
        """A feature that a rule lists twice adds up."""
        cdef size_t i, own = rule.feature_count, total = own + self.counted.size()
        cdef int32_t* features = <int32_t*>arena_allocate(&self.arena, 8 * total)
        cdef float* values = <float*>(features + total)
        memcpy(features, rule.features, 4 * own)
        memcpy(values, rule.values, 4 * own)
        for i in range(own, total):
            features[i], values[i] = self.counted[i - own], 1
        rule.features, rule.values, rule.feature_count = features, values, total
        return 0
