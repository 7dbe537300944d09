"""Looking at the rules of any rule source from Python: those that fit sentences, and those of one source side."""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine
from hiero.core.hashmap cimport ABSENT, HashMap, map_clear, map_free, map_slot
from hiero.corpus.vocabulary cimport NO_WORD, Vocabulary, spelling_hash
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.records cimport (
    GROUP_HEADER, Group, RuleStream, append_body, count_bodies, open_group, read_body, read_group,
)
from hiero.grammar.source cimport MAX_RULE_SYMBOLS, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource, gap_symbol

from hiero.grammar.symbols import Gap, RuleView, Symbols


def sentence_rules(RuleSource source not None, words, int max_span=15):
    """A stream of the rules whose source side fits at most `max_span` of these words, and its symbols."""
    cdef RuleWalk walk = RuleWalk(source, Vocabulary(), max_span)
    walk.add_sentence(words)
    return walk.take(), walk.symbols


def side_rules(RuleSource source not None, side):
    """A stream of the rules with just this source side, of words and Gaps, and its symbols."""
    cdef RuleWalk walk = RuleWalk(source, Vocabulary(), 0)
    walk.add_side(side)
    return walk.take(), walk.symbols


@cython.final
cdef class RuleWalk:
    """Gathers rules, those of each source side once. They use the ids of `source_words`, which grows if it must.

    To gather a large grammar part by part, `first_words` limits a side's first word to a range of ids, and
    `leading_gap` says whether a gap must stand before it or must not.
    """

    cdef RuleSource source
    cdef Vocabulary source_words
    cdef int max_span, label_count
    cdef int32_t lowest_first, first_end
    cdef bint may_lead, may_not_lead
    cdef RuleStream rules
    cdef HashMap seen  # the hashes of source sides
    # Of the sentence at hand
    cdef Matcher matcher
    cdef Vocabulary sentence_words
    cdef vector[int32_t] arcs, words  # by position, with the two sentence markers
    cdef vector[uint64_t] hashes
    cdef vector[char] may_be_first
    cdef HashMap reached  # for a source side and the position after it: how far it has been extended
    cdef vector[int32_t] path  # of sentence words and gaps
    cdef vector[Rule] found

    def __cinit__(
        self, RuleSource source not None, Vocabulary source_words not None, int max_span, first_words=None,
        leading_gap=None,
    ):
        self.source, self.source_words, self.rules = source, source_words, RuleStream()
        self.max_span, self.label_count = max_span, len(source.labels)
        self.lowest_first, self.first_end = (first_words.start, first_words.stop) if first_words else (-1, INT32_MAX)
        self.may_lead, self.may_not_lead = leading_gap is not False, leading_gap is not True

    def __dealloc__(self):
        map_free(&self.seen)
        map_free(&self.reached)

    @property
    def symbols(self):
        """If the source has no target words of its own, these are only the last sentence's."""
        target_words = self.source.target_words if self.matcher is None else self.matcher.target_words
        return Symbols(self.source_words, target_words, self.source.labels, Vocabulary(self.source.feature_names))

    def take(self):
        """The rules gathered since the last call."""
        rules, self.rules = self.rules, RuleStream()
        return rules

    cdef int begin(self, words) except -1:
        cdef Lattice lattice = Lattice.from_words(words)
        cdef Vocabulary spelt = lattice.words
        cdef int32_t word, number
        self.matcher, self.sentence_words = self.source.match(lattice), spelt
        self.arcs = [len(lattice), *range(len(lattice)), len(lattice) + 1]
        self.words = [lattice.arcs[arc].word for arc in self.arcs]
        self.hashes.clear()
        self.may_be_first.clear()
        for word in self.words:
            number = self.source_words.lookup(spelt.spelling(word), spelt.spelling_length(word))
            self.hashes.push_back(spelling_hash(spelt, word))
            self.may_be_first.push_back(self.lowest_first <= number < self.first_end)
        self.path.clear()
        map_clear(&self.reached)
        return 0

    def add_sentence(self, words):
        self.begin(words)
        cdef int start, size = self.words.size()
        with nogil:
            for start in reversed(range(size)):
                self.extend(ROOT, 0, start, start + min(self.max_span, size - start), False)

    def add_side(self, side):
        cdef Node node = ROOT
        cdef int32_t label, position = 0
        self.begin([symbol for symbol in side if not isinstance(symbol, Gap)])
        for symbol in side:
            if isinstance(symbol, Gap):
                label = self.source.labels.find(symbol.label)
                node = self.matcher.follow_gap(node, label) if label >= 0 else NO_NODE
                self.path.push_back(gap_symbol(label))
            else:
                position += 1
                node = self.matcher.follow_word(node, self.arcs[position])
                self.path.push_back(self.words[position])
            if node == NO_NODE or self.path.size() > MAX_RULE_SYMBOLS:
                return
        if node != ROOT:
            self.append_rules(node)

    cdef int extend(self, Node node, int64_t name, int position, int end, bint has_word) except -1 nogil:
        cdef int32_t label, next, last = min(end, <int>self.words.size() - 1)
        cdef int64_t longer_name
        cdef Node longer
        if position >= end or self.path.size() == MAX_RULE_SYMBOLS:
            return 0
        cdef int64_t* reached = map_slot(&self.reached, combine(name, position))
        if reached[0] >= end:
            return 0
        reached[0] = end
        if has_word or (self.may_be_first[position] and (node != ROOT or self.may_not_lead)):
            longer = self.matcher.follow_word(node, self.arcs[position])
            if longer != NO_NODE:
                longer_name = self.enter(longer, combine(name, self.hashes[position]), self.words[position])
                self.extend(longer, longer_name, position + 1, end, True)
                self.path.pop_back()
        for label in range(self.label_count if 0 < position < last and (node != ROOT or self.may_lead) else 0):
            longer = self.matcher.follow_gap(node, label)
            if longer != NO_NODE:
                longer_name = self.enter(longer, combine(name, label), gap_symbol(label))
                for next in range(position + 1, last + 1):
                    self.extend(longer, longer_name, next, end, has_word)
                self.path.pop_back()
        return 0

    cdef int64_t enter(self, Node node, uint64_t name, int32_t symbol) except -1 nogil:
        """Add a symbol to the path, take the rules there, and return the path's new name."""
        self.path.push_back(symbol)
        cdef int64_t* seen = map_slot(&self.seen, name)
        if seen[0] == ABSENT:
            seen[0] = 1
            self.append_rules(node)
        return name >> 1

    cdef int append_rules(self, Node node) except -1 nogil:
        cdef size_t i, place
        cdef int32_t* side
        self.found.clear()
        self.matcher.rules(node, &self.found)
        if self.found.size():
            place = open_group(&self.rules.cells, self.path.data(), self.path.size())
            side = self.rules.cells.data() + place + GROUP_HEADER
            for i in range(self.path.size()):
                side[i] = side[i] if side[i] < 0 else self.source_word(side[i])
            for i in range(self.found.size()):
                append_body(&self.rules.cells, &self.found[i])
            count_bodies(&self.rules.cells, place, self.found.size())
        return 0

    cdef int32_t source_word(self, int32_t word) except -1 nogil:
        """Walks may share a vocabulary that needs no new words, so it is only read if that will do."""
        cdef const char* spelling = self.sentence_words.spelling(word)
        cdef size_t length = self.sentence_words.spelling_length(word)
        cdef int32_t number = self.source_words.lookup(spelling, length)
        return self.source_words.insert(spelling, length) if number == NO_WORD else number


def spell_rules(RuleStream rules not None, symbols):
    """The rules of a stream, as a list of RuleView."""
    cdef const int32_t* cell = rules.cells.data()
    cdef Group group
    cdef Rule rule
    cdef int i
    names, views = list(symbols.features), []
    while cell < rules.cells.data() + rules.cells.size():
        cell = read_group(cell, &group)
        source, gaps = [], []
        for i in range(group.length):
            if group.source[i] < 0:
                gaps.append(Gap(symbols.labels[gap_symbol(group.source[i])], len(gaps) + 1))
            source.append(gaps[len(gaps) - 1] if group.source[i] < 0 else symbols.source_words[group.source[i]])
        while group.bodies < cell:
            group.bodies = read_body(group.bodies, &rule)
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
