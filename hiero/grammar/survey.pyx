"""Counting what a grammar holds."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero.grammar.records cimport Group, RuleStream, read_body, read_group
from hiero.grammar.source cimport MAX_RULE_SYMBOLS, Rule


cdef struct Values:
    int64_t uses
    float lowest
    float highest
    double total


@cython.final
cdef class Survey:
    """The streams must hold each source side once."""

    cdef readonly int64_t rules, source_sides, most_rules, reordering
    cdef vector[int64_t] gap_counts, source_lengths, target_lengths, label_counts
    cdef vector[char] source_used, target_used
    cdef vector[Values] values
    cdef object symbols

    def __cinit__(self, streams, symbols):
        self.symbols = symbols
        self.gap_counts = self.source_lengths = self.target_lengths = [0] * (MAX_RULE_SYMBOLS + 1)
        self.label_counts.resize(len(symbols.labels))
        self.values.assign(<size_t>len(symbols.features), Values(0, INFINITY, -INFINITY, 0))
        cdef RuleStream rules
        cdef const int32_t* cell
        cdef Group group
        for stream in streams:
            rules = <RuleStream?>stream
            cell = rules.cells.data()
            while cell < rules.cells.data() + rules.cells.size():
                cell = read_group(cell, &group)
                self.count_group(&group, cell)

    cdef int count_group(self, Group* group, const int32_t* end) except -1:
        cdef Rule rule
        cdef int32_t i, gaps = 0
        for i in range(group.length):
            gaps += group.source[i] < 0
            mark(&self.source_used, group.source[i])
        self.rules, self.source_sides = self.rules + group.rule_count, self.source_sides + 1
        self.most_rules = max(self.most_rules, group.rule_count)
        self.gap_counts[gaps] += group.rule_count
        self.source_lengths[group.length] += group.rule_count
        while group.bodies < end:
            group.bodies = read_body(group.bodies, &rule)
            self.count_rule(&rule)
        return 0

    cdef int count_rule(self, const Rule* rule) except -1:
        cdef int32_t i, last_gap = 0
        cdef bint swapped = False
        cdef Values* values
        self.target_lengths[rule.length] += 1
        self.label_counts.at(rule.label)  # raises if these are not the symbols of this stream
        self.label_counts[rule.label] += 1
        for i in range(rule.length):
            mark(&self.target_used, rule.target[i])
            if rule.target[i] < 0:
                swapped, last_gap = swapped or rule.target[i] > last_gap, rule.target[i]
        self.reordering += swapped
        for i in range(rule.feature_count):
            values = &self.values.at(rule.features[i])
            values.uses, values.total = values.uses + 1, values.total + rule.values[i]
            values.lowest, values.highest = min(values.lowest, rule.values[i]), max(values.highest, rule.values[i])
        return 0

    @property
    def source_words(self):
        return sum(self.source_used)

    @property
    def target_words(self):
        return sum(self.target_used)

    @property
    def by_gaps(self):
        return nonzero(range(MAX_RULE_SYMBOLS + 1), self.gap_counts)

    @property
    def by_source_length(self):
        return nonzero(range(MAX_RULE_SYMBOLS + 1), self.source_lengths)

    @property
    def by_target_length(self):
        return nonzero(range(MAX_RULE_SYMBOLS + 1), self.target_lengths)

    @property
    def by_label(self):
        return nonzero(self.symbols.labels, self.label_counts)

    @property
    def features(self):
        """For each feature that any rule has: how many do, and their lowest, highest and mean value."""
        return {
            name: (values["uses"], values["lowest"], values["highest"], values["total"] / values["uses"])
            for name, values in zip(self.symbols.features, <list>self.values)
            if values["uses"]
        }


cdef inline int mark(vector[char]* used, int32_t word) except -1:
    if word >= 0:
        used.resize(max(used.size(), <size_t>word + 1))
        used[0][word] = 1
    return 0


cdef dict nonzero(names, list counts):
    return {name: count for name, count in zip(names, counts) if count}
