"""The packed grammar: a trie over source sides in one array of cells, which can be written as a stream and mapped.

A node follows all its descendants, and the array ends with the place of the root. Places take two cells.

    child count,  rule count,  the children's symbols in rising order,  their places,  bodies (see records.pxd)
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isfinite
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t
from libc.string cimport memset
from libcpp.algorithm cimport lower_bound, sort
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from
from hiero.corpus.vocabulary cimport NO_WORD, Vocabulary
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.records cimport (
    BODY_HEADER, Group, RuleStream, append_cells, body_size, count_bodies, open_group, read_body, read_group,
)
from hiero.grammar.source cimport FAILED, MAX_RULE_SYMBOLS, NO_NODE, ROOT, Matcher, Node, Rule, RuleSource, gap_symbol

from dataclasses import replace

import numpy as np

from hiero.core.errors import DamagedFileError, HieroError

cdef enum:
    NODE_HEADER = 2
    BATCH_CELLS = 1 << 18


cdef inline int64_t read_place(const int32_t* cells) noexcept nogil:
    return <int64_t>(cells[1] & 0x3FFF) << 32 | <uint32_t>cells[0]


cdef inline int append_place(vector[int32_t]* cells, int64_t place) except -1 nogil:
    cells.push_back(<int32_t>place)
    cells.push_back(place >> 32)
    return 0


cdef bint comes_before(const int32_t* one, const int32_t* other) noexcept nogil:
    """Groups in the order of the trie; those with the same source side keep their order."""
    cdef Group first, second
    cdef int32_t i
    read_group(one, &first)
    read_group(other, &second)
    for i in range(min(first.length, second.length)):
        if first.source[i] != second.source[i]:
            return first.source[i] < second.source[i]
    return first.length < second.length if first.length != second.length else one < other


ctypedef const int32_t* GroupPointer


@cython.final
cdef class Packer:
    """Turns rules into the cells of a trie. Within a stream any order will do, but the streams must be in order."""

    cdef readonly int64_t rule_count
    cdef int64_t written
    cdef vector[int32_t] cells
    # The open nodes: the root, and one for each symbol of `path`
    cdef vector[int32_t] path
    cdef vector[vector[int32_t]] symbols, places, bodies
    cdef vector[int32_t] rule_counts

    def __cinit__(self):
        self.symbols.resize(MAX_RULE_SYMBOLS + 1)
        self.places.resize(MAX_RULE_SYMBOLS + 1)
        self.bodies.resize(MAX_RULE_SYMBOLS + 1)
        self.rule_counts.resize(MAX_RULE_SYMBOLS + 1)

    def pack(self, RuleStream rules not None, bint last):
        """Empty `rules`, and return the next cells."""
        cdef vector[GroupPointer] groups
        cdef const int32_t* cell = rules.cells.data()
        cdef Group group
        cdef bint in_order = True
        cdef int64_t root
        with nogil:
            while cell < rules.cells.data() + rules.cells.size():
                in_order = in_order and (groups.empty() or comes_before(groups.back(), cell))
                groups.push_back(cell)
                cell = read_group(cell, &group)
            if not in_order:
                sort(groups.begin(), groups.end(), comes_before)
            self.cells.reserve(rules.cells.size() + 8 * groups.size())
            for cell in groups:
                read_group(cell, &group)
                self.add(&group)
            rules.cells.clear()
            rules.cells.shrink_to_fit()
            if last:
                self.close_below(0)
                root = self.write_node(0)
                append_place(&self.cells, root)
        result = array_from(self.cells.data(), 4 * self.cells.size(), np.int32)
        self.written += self.cells.size()
        self.cells.clear()
        return result

    cdef int add(self, const Group* group) except -1 nogil:
        cdef size_t shared = 0, length = group.length
        while shared < min(length, self.path.size()) and self.path[shared] == group.source[shared]:
            shared += 1
        if shared < self.path.size() and (shared == length or group.source[shared] < self.path[shared]):
            with gil:
                raise ValueError("the streams are out of order")
        self.close_below(shared)
        append_cells(&self.path, group.source + shared, length - shared)
        append_cells(&self.bodies[length], group.bodies, group.body_cells)
        self.rule_counts[length] += group.rule_count
        self.rule_count += group.rule_count
        return 0

    cdef int close_below(self, size_t depth) except -1 nogil:
        while self.path.size() > depth:
            append_place(&self.places[self.path.size() - 1], self.write_node(self.path.size()))
            self.symbols[self.path.size() - 1].push_back(self.path.back())
            self.path.pop_back()
        return 0

    cdef int64_t write_node(self, size_t depth) except -1 nogil:
        cdef int64_t place = self.written + self.cells.size()
        self.cells.push_back(self.symbols[depth].size())
        self.cells.push_back(self.rule_counts[depth])
        append_cells(&self.cells, self.symbols[depth].data(), self.symbols[depth].size())
        append_cells(&self.cells, self.places[depth].data(), self.places[depth].size())
        append_cells(&self.cells, self.bodies[depth].data(), self.bodies[depth].size())
        self.symbols[depth].clear()
        self.places[depth].clear()
        self.bodies[depth].clear()
        self.rule_counts[depth] = 0
        return place


cdef struct TrieNode:
    int32_t child_count
    int32_t rule_count
    const int32_t* symbols
    const int32_t* places
    const int32_t* bodies


@cython.final
cdef class PackedGrammar(RuleSource):
    """A rule source over the cells from a `Packer`. A file may be damaged, so each cell is checked when used."""

    cdef readonly object symbols, cells, stored
    cdef readonly int64_t rule_count
    cdef Vocabulary source_words
    cdef const int32_t[::1] view
    cdef const int32_t* start
    cdef const int32_t* end
    cdef int64_t root
    cdef size_t feature_count

    def __cinit__(self, cells not None, symbols, int64_t rule_count, stored=None):
        self.view = self.cells = cells
        self.symbols, self.rule_count, self.stored = symbols, rule_count, stored
        self.source_words = <Vocabulary?>symbols.source_words
        self.target_words, self.labels = <Vocabulary?>symbols.target_words, <Vocabulary?>symbols.labels
        self.feature_names = list(symbols.features)
        self.feature_count = len(self.feature_names)
        if self.view.shape[0] < NODE_HEADER + 2:
            self.damaged()
        self.start = &self.view[0]
        self.end = self.start + self.view.shape[0] - 2
        self.root = read_place(self.end)

    def __len__(self):
        return max(self.rule_count, 0)

    def preload(self):
        """Bring a mapped file into memory, so that later look-ups do not wait for the disk."""
        if self.stored is not None:
            self.stored.preload()

    def renamed(self, names):
        """The same rules, with other names for their features."""
        features = Vocabulary(names)
        if len(features) != len(self.symbols.features):
            raise HieroError(f"The grammar's {len(self.symbols.features)} features need as many different names.")
        return PackedGrammar(self.cells, replace(self.symbols, features=features), self.rule_count, self.stored)

    cpdef Matcher match(self, Lattice lattice):
        return PackedMatcher(self, lattice)

    cdef int damaged(self) except -1 with gil:
        raise DamagedFileError("the grammar" if self.stored is None else self.stored.path, "its rules are unreadable")

    cdef int open_node(self, int64_t place, TrieNode* node) except -1 nogil:
        cdef int64_t room = self.end - self.start - place - NODE_HEADER
        if room < 0 or not 0 <= self.start[place] <= room // 3:
            self.damaged()
        node.child_count, node.rule_count = self.start[place], self.start[place + 1]
        node.symbols = self.start + place + NODE_HEADER
        node.places = node.symbols + node.child_count
        node.bodies = node.places + 2 * <int64_t>node.child_count
        return 0

    cdef const int32_t* read_rule(self, const int32_t* body, int symbols, int gaps, Rule* rule) except NULL nogil:
        """Like `read_body`, for a source side with this many symbols and gaps."""
        cdef uint8_t[MAX_RULE_SYMBOLS + 1] used
        cdef int32_t i, gap, missing = gaps
        if self.end - body < BODY_HEADER or <size_t>(self.end - body) < body_size(body):
            self.damaged()
        body = read_body(body, rule)
        if not 0 <= rule.label < self.labels.size() or <size_t>rule.feature_count > self.feature_count:
            self.damaged()
        memset(used, 0, gaps)
        for i in range(rule.length):
            if rule.target[i] >= self.target_words.size():
                self.damaged()
            elif rule.target[i] < 0:
                gap = gap_symbol(rule.target[i])
                if gap >= gaps or used[gap]:
                    self.damaged()
                used[gap] = True
                missing -= 1
        for i in range(rule.feature_count):
            if <size_t>rule.features[i] >= self.feature_count or not isfinite(rule.values[i]):
                self.damaged()
        for i in range(rule.link_count):
            if rule.links[2 * i] >= symbols or rule.links[2 * i + 1] >= rule.length:
                self.damaged()
            if rule.target[rule.links[2 * i + 1]] < 0:
                self.damaged()
        if missing:
            self.damaged()
        return body

    def streams(self):
        """Yield all rules, in the order of the trie, a few thousand at a time."""
        cdef TrieWalk walk = TrieWalk(self)
        cdef RuleStream rules
        while not walk.places.empty():
            PyErr_CheckSignals()  # a native caller runs no Python between the streams
            rules = RuleStream()
            with nogil:
                while not walk.places.empty() and rules.cells.size() < BATCH_CELLS:
                    walk.step(&rules.cells)
            yield rules


@cython.final
cdef class TrieWalk:
    cdef PackedGrammar grammar
    cdef vector[int64_t] places  # from the root to the current node
    cdef vector[int32_t] next_children, path
    cdef int64_t cells_left  # so that a damaged trie, with loops or shared nodes, comes to an end

    def __cinit__(self, PackedGrammar grammar not None):
        self.grammar, self.cells_left = grammar, grammar.end - grammar.start
        self.places.push_back(grammar.root)
        self.next_children.push_back(0)

    cdef int step(self, vector[int32_t]* cells) except -1 nogil:
        """Go down to the next child and append its rules, or else go up."""
        cdef TrieNode node
        cdef int32_t child = self.next_children.back(), symbol
        self.grammar.open_node(self.places.back(), &node)
        if child == node.child_count:
            self.places.pop_back()
            self.next_children.pop_back()
            self.path.resize(max(self.path.size(), <size_t>1) - 1)
            return 0
        symbol = node.symbols[child]
        if (
            not gap_symbol(self.grammar.labels.size()) < symbol < self.grammar.source_words.size()
            or (child and symbol <= node.symbols[child - 1])
            or self.path.size() == MAX_RULE_SYMBOLS
        ):
            self.grammar.damaged()
        self.next_children[self.next_children.size() - 1] += 1
        self.next_children.push_back(0)
        self.path.push_back(symbol)
        self.places.push_back(read_place(node.places + 2 * <int64_t>child))
        return self.append_rules(cells)

    cdef int append_rules(self, vector[int32_t]* cells) except -1 nogil:
        cdef TrieNode node
        cdef Rule rule
        cdef int32_t _, symbol, gaps = 0
        self.grammar.open_node(self.places.back(), &node)
        for symbol in self.path:
            gaps += symbol < 0
        cdef const int32_t* end = node.bodies
        for _ in range(node.rule_count):
            end = self.grammar.read_rule(end, self.path.size(), gaps, &rule)
        self.cells_left -= NODE_HEADER + (end - node.symbols)
        if self.cells_left < 0:
            self.grammar.damaged()
        if node.rule_count <= 0:
            return 0
        cdef size_t place = open_group(cells, self.path.data(), self.path.size())
        append_cells(cells, node.bodies, end - node.bodies)
        return count_bodies(cells, place, node.rule_count)


@cython.final
cdef class PackedMatcher(Matcher):
    """A node is its place << 16 | the gaps on the way to it << 8 | the symbols on the way to it."""

    cdef PackedGrammar grammar
    cdef vector[int32_t] words  # of each arc

    def __cinit__(self, PackedGrammar grammar not None, Lattice lattice not None):
        cdef const int32_t[::1] ids = grammar.source_words.ids_of(lattice.words)
        self.grammar, self.target_words = grammar, grammar.target_words
        for arc in lattice.arcs:
            self.words.push_back(ids[arc.word])

    cdef Node follow(self, Node node, int32_t symbol) except FAILED nogil:
        cdef TrieNode here
        self.grammar.open_node(self.grammar.root if node == ROOT else node >> 16, &here)
        cdef int32_t* symbols = <int32_t*>here.symbols
        cdef int64_t child = lower_bound(symbols, symbols + here.child_count, symbol) - symbols
        if child == here.child_count or symbols[child] != symbol or node & 255 == MAX_RULE_SYMBOLS:
            return NO_NODE
        return read_place(here.places + 2 * child) << 16 | (node & 0xFFFF) + (257 if symbol < 0 else 1)

    cdef Node follow_word(self, Node node, int32_t arc) except FAILED nogil:
        return self.follow(node, self.words[arc]) if self.words[arc] != NO_WORD else <Node>NO_NODE

    cdef Node follow_gap(self, Node node, int32_t label) except FAILED nogil:
        return self.follow(node, gap_symbol(label)) if label >= 0 else <Node>NO_NODE

    cdef int rules(self, Node node, vector[Rule]* found) except -1 nogil:
        cdef TrieNode here
        cdef Rule rule
        cdef int32_t _
        if node == ROOT:
            return 0
        self.grammar.open_node(node >> 16, &here)
        for _ in range(here.rule_count):
            here.bodies = self.grammar.read_rule(here.bodies, node & 255, node >> 8 & 255, &rule)
            found.push_back(rule)
        return 0
