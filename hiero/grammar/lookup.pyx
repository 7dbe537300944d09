"""Looking at rules from Python: those of any rule source that fit a sentence, and those of a stream."""

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_slot
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.records cimport Group, RuleStream, append_body, count_bodies, open_group, read_body, read_group
from hiero.grammar.source cimport MAX_RULE_SYMBOLS, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource, gap_symbol

from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar.symbols import Gap, RuleView, Symbols


def sentence_rules(RuleSource source not None, words, int max_span=15):
    """A stream of the rules whose source side fits at most `max_span` of these words, and its symbols."""
    cdef Lattice lattice = Lattice.from_words(words)
    cdef SentenceWalk walk = SentenceWalk(source, lattice)
    cdef int start, length = len(lattice)
    with nogil:
        for start in range(length):
            walk.extend(ROOT, 0, start, start + min(max_span, length - start))
    features = Vocabulary(source.feature_names)
    return walk.rules, Symbols(lattice.words, walk.matcher.target_words, source.labels, features)


@cython.final
cdef class SentenceWalk:
    cdef Matcher matcher
    cdef Lattice lattice
    cdef RuleStream rules
    cdef int32_t label_count
    cdef vector[int32_t] path
    cdef vector[Rule] found
    cdef HashMap seen  # the hashes of source sides

    def __cinit__(self, RuleSource source not None, Lattice lattice not None):
        self.matcher, self.lattice, self.rules = source.match(lattice), lattice, RuleStream()
        self.label_count = len(source.labels)

    def __dealloc__(self):
        map_free(&self.seen)

    cdef int extend(self, Node node, int64_t name, int position, int end) except -1 nogil:
        cdef int32_t label
        if position >= end or self.path.size() == MAX_RULE_SYMBOLS:
            return 0
        cdef int32_t word = self.lattice.arcs[position].word
        self.visit(self.matcher.follow_word(node, position), name, word, position + 1, position + 1, end)
        for label in range(self.label_count):
            self.visit(self.matcher.follow_gap(node, label), name, gap_symbol(label), position + 1, end, end)
        return 0

    cdef int visit(self, Node node, int64_t name, int32_t symbol, int nearest, int furthest, int end) except -1 nogil:
        """Take the rules of a node, whose last symbol may stop anywhere from `nearest` to `furthest`."""
        cdef int position
        cdef size_t i, place
        if node == NO_NODE:
            return 0
        name = combine(name, symbol + (1LL << 32))
        self.path.push_back(symbol)
        cdef int64_t* seen = map_slot(&self.seen, name)
        if seen[0] == ABSENT:
            seen[0] = 1
            self.found.clear()
            self.matcher.rules(node, &self.found)
            if self.found.size():
                place = open_group(&self.rules.cells, self.path.data(), self.path.size())
                for i in range(self.found.size()):
                    append_body(&self.rules.cells, &self.found[i])
                count_bodies(&self.rules.cells, place, self.found.size())
        for position in range(nearest, furthest + 1):
            self.extend(node, name, position, end)
        self.path.pop_back()
        return 0


def spell_rules(RuleStream rules not None, symbols):
    """The rules of a stream, as a list of RuleView."""
    cdef const int32_t* cell = rules.cells.data()
    cdef Group group
    cdef Rule rule
    cdef int i
    names, views = list(symbols.features), []
    cdef vector[int32_t] dense_ids = range(1 << 15)
    while cell < rules.cells.data() + rules.cells.size():
        cell = read_group(cell, &group)
        source, gaps = [], []
        for i in range(group.length):
            if group.source[i] < 0:
                gaps.append(Gap(symbols.labels[gap_symbol(group.source[i])], len(gaps) + 1))
            source.append(gaps[len(gaps) - 1] if group.source[i] < 0 else symbols.source_words[group.source[i]])
        while group.bodies < cell:
            group.bodies = read_body(group.bodies, dense_ids.data(), &rule)
            target = [
                gaps[gap_symbol(word)] if word < 0 else symbols.target_words[word] for word in rule.target[:rule.length]
            ]
            values = {}
            for i in range(rule.feature_count):
                if rule.features[i] >= len(names):
                    raise ValueError("these are not the symbols of this stream")
                values[names[rule.features[i]]] = rule.values[i]
            links = sorted([(rule.links[2 * i], rule.links[2 * i + 1]) for i in range(rule.link_count)])
            views.append(RuleView(symbols.labels[rule.label], tuple(source), tuple(target), values, tuple(links)))
    return views


def feature_statistics(streams, int feature_count):
    """For each feature: the number of rules that have it, its lowest value and its highest, 0 included."""
    cdef RuleStream rules
    cdef const int32_t* cell
    cdef Group group
    cdef Rule rule
    cdef int32_t i, feature
    cdef vector[int32_t] dense_ids = range(1 << 15)
    cdef vector[int64_t] uses = [0] * feature_count
    cdef vector[float] lowest = [0] * feature_count, highest = [0] * feature_count
    for stream in streams:
        rules = <RuleStream?>stream
        cell = rules.cells.data()
        while cell < rules.cells.data() + rules.cells.size():
            cell = read_group(cell, &group)
            while group.bodies < cell:
                group.bodies = read_body(group.bodies, dense_ids.data(), &rule)
                for i in range(rule.feature_count):
                    feature = rule.features[i]
                    if feature < feature_count:
                        uses[feature] += 1
                        lowest[feature] = min(lowest[feature], rule.values[i])
                        highest[feature] = max(highest[feature], rule.values[i])
    return list(zip(uses, lowest, highest))
