"""Comparing two grammars rule by rule. A rule is known by a 64-bit hash of its label and its sides, as spelt."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot
from hiero.corpus.vocabulary cimport Vocabulary, spelling_hash
from hiero.grammar.records cimport (
    Group, RuleStream, append_body, count_bodies, open_group, read_body, read_group,
)
from hiero.grammar.source cimport Rule, gap_symbol

from hiero.grammar.lookup import spell_rules

cdef enum:
    PAIRED = 0  # in place of the address of an old rule's body


@cython.final
cdef class Cursor:
    """Steps through the rules of some streams, whose vocabularies may grow meanwhile."""

    cdef object symbols, streams
    cdef vector[uint64_t] source_words, target_words, labels  # hashes
    cdef RuleStream stream
    cdef const int32_t* group_end
    cdef const int32_t* body
    cdef Group group
    cdef Rule rule

    def __cinit__(self, streams, symbols):
        self.streams, self.symbols = iter(streams), symbols
        self.stream = RuleStream()

    cdef int advance(self) except -1:
        """Go to the next rule, and say if there is one."""
        while self.group.bodies == self.group_end:
            if self.group_end < self.stream.cells.data() + self.stream.cells.size():
                self.group_end = read_group(self.group_end, &self.group)
                continue
            PyErr_CheckSignals()
            if (stream := next(self.streams, None)) is None:
                return False
            self.stream = <RuleStream?>stream
            self.group.bodies = self.group_end = self.stream.cells.data()
            add_hashes(&self.source_words, self.symbols.source_words)
            add_hashes(&self.target_words, self.symbols.target_words)
            add_hashes(&self.labels, self.symbols.labels)
        self.body = self.group.bodies
        self.group.bodies = read_body(self.body, &self.rule)
        return True

    cdef int64_t key(self) except -1:
        cdef uint64_t key = combine(self.labels.at(self.rule.label), self.group.length)
        cdef int32_t symbol
        for symbol in self.group.source[:self.group.length]:
            key = combine(key, ~self.labels.at(gap_symbol(symbol)) if symbol < 0 else self.source_words.at(symbol))
        for symbol in self.rule.target[:self.rule.length]:
            key = combine(key, <uint64_t>symbol if symbol < 0 else self.target_words.at(symbol))
        return key >> 1

    cdef object view(self):
        cdef RuleStream one = RuleStream()
        open_group(&one.cells, self.group.source, self.group.length)
        append_body(&one.cells, &self.rule)
        count_bodies(&one.cells, 0, 1)
        return spell_rules(one, self.symbols)[0]


cdef int add_hashes(vector[uint64_t]* hashes, Vocabulary words) except -1:
    cdef int32_t word
    for word in range(hashes.size(), words.size()):
        hashes.push_back(spelling_hash(words, word))
    return 0


@cython.final
cdef class Comparison:
    """The old grammar is held in memory. Repeats of a rule are paired in order, and a missing feature counts as 0.

    Values differ if they are further apart than `tolerance`, which is relative for those above 1. The first `limit`
    rules of each kind are spelt out.
    """

    cdef readonly int64_t same, removed, added, changed
    cdef readonly list removed_rules, added_rules, changed_rules  # the last holds (new rule, its old features)
    cdef Vocabulary features  # of both
    cdef vector[int32_t] old_features, new_features
    cdef vector[int64_t] changes  # for each feature
    cdef vector[double] differences
    cdef HashMap bodies  # of the old rules; a repeat takes the next key
    cdef double tolerance

    def __cinit__(self, old_streams, old_symbols, new_streams, new_symbols, double tolerance, int limit):
        self.tolerance, self.features = tolerance, Vocabulary(old_symbols.features)
        self.old_features = range(len(self.features))
        self.new_features = self.features.ids_of(new_symbols.features, True).tolist()
        self.changes, self.differences = [0] * len(self.features), [0] * len(self.features)
        self.removed_rules, self.added_rules, self.changed_rules = [], [], []
        held = list(old_streams)
        cdef Cursor rules = Cursor(held, old_symbols)
        cdef int64_t key
        cdef Rule old
        while rules.advance():
            key = rules.key()
            while map_get(&self.bodies, key) != ABSENT:
                key += 1
            map_slot(&self.bodies, key)[0] = <int64_t>rules.body
        rules = Cursor(new_streams, new_symbols)
        while rules.advance():
            key = rules.key()
            while map_get(&self.bodies, key) == PAIRED:
                key += 1
            if map_get(&self.bodies, key) == ABSENT:
                self.added += 1
                self.added_rules += [rules.view()] if self.added <= limit else []
                continue
            read_body(<const int32_t*>map_get(&self.bodies, key), &old)
            map_slot(&self.bodies, key)[0] = PAIRED
            if not self.differ(&old, &rules.rule):
                self.same += 1
                continue
            self.changed += 1
            if self.changed <= limit:
                values = {self.features[old.features[i]]: old.values[i] for i in range(old.feature_count)}
                self.changed_rules.append((rules.view(), values))
        rules = Cursor(held, old_symbols)
        while rules.advance():
            key = rules.key()
            while map_get(&self.bodies, key) not in (ABSENT, <int64_t>rules.body):
                key += 1
            if map_get(&self.bodies, key) != ABSENT:
                self.removed += 1
                self.removed_rules += [rules.view()] if self.removed <= limit else []

    def __dealloc__(self):
        map_free(&self.bodies)

    cdef int differ(self, const Rule* old, const Rule* new) except -1:
        cdef int32_t i, count = 0
        for i in range(old.feature_count):
            self.differences[self.old_features.at(old.features[i])] -= old.values[i]
        for i in range(new.feature_count):
            self.differences[self.new_features.at(new.features[i])] += new.values[i]
        for i in range(old.feature_count):
            count += self.settle(self.old_features[old.features[i]], old.values[i])
        for i in range(new.feature_count):
            count += self.settle(self.new_features[new.features[i]], new.values[i])
        return count

    cdef bint settle(self, int32_t feature, double value) noexcept:
        cdef bint differs = fabs(self.differences[feature]) > self.tolerance * max(fabs(value), 1.0)
        self.changes[feature] += differs
        self.differences[feature] = 0
        return differs

    @property
    def changes_by_feature(self):
        return {name: count for name, count in zip(self.features, self.changes) if count}
