"""Finds the pieces of a pair that its usable rules derive.

Source spans start from right to left and grow to the right (Sennrich 2014), so a gap's fillers are always known and
dotted rules need no chart. A rule's target side is anchored at each filler of its first gap.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libcpp.algorithm cimport sort

from hiero.core.hashmap cimport ABSENT, map_clear, map_free, map_slot
from hiero.forced.derivations cimport Derivations
from hiero.forced.pair_rules cimport PairRules, PairSide, UsableRule
from hiero.grammar.keys cimport longer_side_key
from hiero.grammar.source cimport gap_symbol

cdef enum:
    CELL_LIMIT = 16  # the target spans kept for a source span
    MOST_STEPS = 1 << 22  # only a pair that repeats a few words over and over has more


cdef inline bint by_gain(const Piece& one, const Piece& other) noexcept nogil:
    return one.gain > other.gain if one.gain != other.gain else one.node < other.node


@cython.final
cdef class Biparser:
    def __cinit__(self, PairRules rules not None, Derivations graph not None, bint prune):
        self.rules, self.graph, self.cell_limit = rules, graph, CELL_LIMIT if prune else INT32_MAX

    def __dealloc__(self):
        map_free(&self.nodes)

    cdef Cell* cell(self, int32_t start, int32_t end) noexcept nogil:
        return &self.cells[start * self.rules.corpus.max_span + end - start - 1]

    cdef int parse(self) except -1 nogil:
        """Fill the cells for the pair that `rules` has begun. Return False if that would take too long."""
        cdef int32_t start, end, length = self.rules.pair.source_length, span = self.rules.corpus.max_span
        cdef const int32_t* words = self.rules.corpus.words + self.rules.pair.source
        cdef size_t i
        self.cells.resize(max(self.cells.size(), <size_t>length * span))
        for i in range(<size_t>length * span):
            self.cells[i].clear()
        for start in range(length - 1, -1, -1):
            self.source_start = start
            map_clear(&self.nodes)
            self.extend(longer_side_key(0, words[start]), start + 1, 0, False)
            for end in range(start + 1, min(start + span, length) + 1):
                if self.close(self.cell(start, end)) and self.rules.corpus.max_gaps:
                    self.fillers[0] = self.cell(start, end)
                    self.extend(longer_side_key(0, -1), end, 1, True)
        return self.graph.steps.size() < MOST_STEPS

    cdef int close(self, Cell* cell) except -1 nogil:
        """Prune a cell that has all its pieces, and return how many stay."""
        cdef const double* source = self.rules.source_prices.data()
        cdef const double* target = self.rules.target_prices.data()
        cdef Piece* piece
        cdef size_t i
        for i in range(cell.size()):
            piece = &cell[0][i]
            piece.gain = self.graph.nodes[piece.node].best - (
                source[piece.source_end] - source[piece.source_start] + target[piece.end] - target[piece.start]
            )
        sort(cell.begin(), cell.end(), by_gain)
        cell.resize(min(cell.size(), self.cell_limit))
        return cell.size()

    cdef int extend(self, uint64_t key, int32_t end, int gaps, bint after_gap) except -1 nogil:
        """Use the rules of a source side that reaches up to `end`, and of all that start with it."""
        cdef const PairSide* side
        cdef int32_t stop, limit = min(self.source_start + self.rules.corpus.max_span, self.rules.pair.source_length)
        if self.graph.steps.size() >= MOST_STEPS or not self.rules.side(key, &side):
            return 0
        self.source_end = end
        self.apply(side, gaps)
        if end == limit:
            return 0
        self.extend(longer_side_key(key, self.rules.corpus.words[self.rules.pair.source + end]), end + 1, gaps, False)
        key = longer_side_key(key, -1)
        if not after_gap and gaps < self.rules.corpus.max_gaps and self.rules.side(key, &side):
            for stop in range(end + 1, limit + 1):
                if not self.cell(end, stop).empty():
                    self.fillers[gaps] = self.cell(end, stop)
                    self.extend(key, stop, gaps + 1, True)
        return 0

    cdef inline bint has_words(self, const int32_t* words, int32_t count, int32_t position) noexcept nogil:
        cdef int32_t i
        for i in range(count):
            if self.rules.target[position + i] != words[i]:
                return False
        return True

    cdef int apply(self, const PairSide* side, int gaps) except -1 nogil:
        cdef const UsableRule* rule
        cdef const int32_t* symbols
        cdef const Piece* filler
        cdef int32_t number, start, gap
        cdef size_t i
        self.step.arity = gaps
        for number in range(side.first, side.end):
            self.step.rule, rule = number, &self.rules.usable[number]
            symbols = &self.rules.symbols[rule.target]
            if not gaps:
                for start in range(self.rules.pair.target_length - rule.length + 1):
                    self.target_start = start
                    self.place(symbols, symbols + rule.length, start, rule.score)
                continue
            gap = gap_symbol(symbols[rule.lead])
            for i in range(self.fillers[gap].size()):
                filler = &self.fillers[gap][0][i]
                if filler.start >= rule.lead and self.has_words(symbols, rule.lead, filler.start - rule.lead):
                    self.target_start, self.step.tails[gap] = filler.start - rule.lead, filler.node
                    self.place(
                        symbols + rule.lead + 1, symbols + rule.length, filler.end,
                        rule.score + self.graph.nodes[filler.node].best,
                    )
        return 0

    cdef int place(self, const int32_t* symbol, const int32_t* end, int32_t position, double score) except -1 nogil:
        """Lay the rest of a target side over the sentence from `position` on, in every possible way."""
        cdef const Piece* filler
        cdef int32_t gap
        cdef size_t i
        if position + (end - symbol) > self.rules.pair.target_length:
            return 0
        while symbol < end and symbol[0] >= 0:
            if self.rules.target[position] != symbol[0]:
                return 0
            symbol, position = symbol + 1, position + 1
        if symbol < end:
            gap = gap_symbol(symbol[0])
            for i in range(self.fillers[gap].size()):
                filler = &self.fillers[gap][0][i]
                if filler.start == position:
                    self.step.tails[gap] = filler.node
                    self.place(symbol + 1, end, filler.end, score + self.graph.nodes[filler.node].best)
            return 0
        cdef int64_t* node = map_slot(&self.nodes, <uint64_t>self.source_end << 32 | self.target_start << 16 | position)
        if node[0] == ABSENT:
            node[0] = self.graph.add_node()
            self.cell(self.source_start, self.source_end).push_back(
                Piece(node[0], self.source_start, self.source_end, self.target_start, position, 0)
            )
        self.step.score = score
        return self.graph.add_step(node[0], &self.step)
