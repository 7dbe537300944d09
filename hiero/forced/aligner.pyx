"""Joins the pieces of a pair into whole derivations, and counts the rules of the best.

Pieces are joined from left to right on the target side, by beam search over the source words covered. That serves glue
and phrase-based reordering alike. Many real pairs have no derivation, and their rules must not be lost; so at a high
cost a word may be left out, and a jump may exceed the limit. These are *faults*.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memset
from libcpp.algorithm cimport nth_element, sort
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from
from hiero.core.hashing cimport combine, lowest_bit
from hiero.core.hashmap cimport ABSENT, HashMap, map_clear, map_free, map_slot
from hiero.forced.biparser cimport Biparser, Cell, Piece
from hiero.forced.derivations cimport NO_RULE, Derivation, Derivations, Step
from hiero.forced.pair_rules cimport Pair, PairRules, UsableRule
from hiero.grammar.aligned cimport AlignedCorpus, holds

import numpy as np

USE = np.dtype([("rule", np.uint64), ("source", np.uint64), ("target", np.uint64), ("count", np.float64)])

cdef double FAULT = -20
cdef double DISTORTION = -0.1  # for each word jumped over
cdef double THRESHOLD = 50  # below the best

cdef enum:
    BLOCKS = 4
    LONGEST = 64 * BLOCKS  # words on either side
    BEAM = 20  # states for each target position
    JOINS = 200  # that are tried for each


cdef enum Outcome:  # as in `Coverage`
    WHOLE, PARTLY, SKIPPED


cdef struct Use:
    uint64_t rule
    uint64_t source
    uint64_t target
    double count


cdef struct Words:  # of the source sentence
    uint64_t[BLOCKS] bits


cdef struct State:
    Words done
    int32_t source_end  # of the last piece
    int32_t node
    double price  # of the words that are done
    double gain


cdef struct Join:
    double gain
    const State* state
    const Piece* piece  # NULL leaves out a target word
    size_t order


cdef inline bint better_state(const State& one, const State& other) noexcept nogil:
    return one.gain > other.gain if one.gain != other.gain else one.node < other.node


cdef inline bint better_join(const Join& one, const Join& other) noexcept nogil:
    return one.gain > other.gain if one.gain != other.gain else one.order < other.order


cdef inline Words words_of(const Piece* piece) noexcept nogil:
    cdef Words words
    cdef uint64_t run = (<uint64_t>1 << (piece.source_end - piece.source_start)) - 1
    cdef int block = piece.source_start // 64, offset = piece.source_start % 64
    memset(&words, 0, sizeof(Words))
    words.bits[block] = run << offset
    if piece.source_end > 64 * (block + 1):
        words.bits[block + 1] = run >> (64 - offset)
    return words


cdef inline bint overlap(const Words* one, const Words* other) noexcept nogil:
    cdef uint64_t shared = 0
    cdef int block
    for block in range(BLOCKS):
        shared |= one.bits[block] & other.bits[block]
    return shared != 0


@cython.final
cdef class PairAligner:
    """One thread uses an aligner."""

    cdef PairRules rules
    cdef Derivations graph
    cdef Biparser parser
    cdef int32_t distortion_limit, blocks
    cdef size_t beam, join_limit
    cdef double threshold
    cdef vector[Cell] pieces  # by target end
    cdef vector[Words] lost  # for each target position: the source words that no later piece has
    cdef vector[vector[State]] stacks
    cdef vector[Join] joins
    cdef HashMap places  # of states in their stack
    cdef vector[int32_t] listed, tallies

    def __cinit__(self, AlignedCorpus corpus not None, known, singleton, per_word, distortion_limit, bint prune):
        self.rules, self.graph = PairRules(corpus, known, singleton, per_word, prune), Derivations()
        self.parser, self.distortion_limit = Biparser(self.rules, self.graph, prune), distortion_limit
        self.beam, self.join_limit, self.threshold = BEAM, JOINS, THRESHOLD
        if not prune:
            self.beam, self.join_limit, self.threshold = INT32_MAX, INT32_MAX, INFINITY

    def __dealloc__(self):
        map_free(&self.places)

    def align(self, const int64_t[::1] sources, const int64_t[::1] targets, size_t nbest):
        """For the pairs between these sentence starts: the rules that they use, and how many had each outcome."""
        cdef vector[Use] uses
        cdef int64_t[3] outcomes = [0, 0, 0]
        cdef int64_t row
        cdef Pair pair
        cdef int64_t source_size = self.rules.corpus.source_size, target_size = self.rules.corpus.target_size
        for source, target in zip(sources, targets, strict=True):
            if not holds(source_size + 1, source) or not holds(target_size + 1, target):
                raise ValueError("these are not the starts of the corpus's sentences")
        with nogil:
            for row in range(sources.shape[0] - 1):
                pair = Pair(
                    sources[row], targets[row], sources[row + 1] - sources[row] - 1, targets[row + 1] - targets[row] - 1
                )
                outcomes[self.align_pair(pair, nbest, &uses)] += 1
        return array_from(uses.data(), sizeof(Use) * uses.size(), USE), outcomes

    cdef int align_pair(self, Pair pair, size_t nbest, vector[Use]* uses) except -1 nogil:
        cdef int32_t position
        if not (0 < pair.source_length <= LONGEST and 0 < pair.target_length <= LONGEST):
            return SKIPPED
        self.graph.clear()
        self.rules.begin(pair)
        if not self.parser.parse():
            return SKIPPED
        self.sort_pieces()
        self.start()
        for position in range(1, pair.target_length + 1):
            self.find_joins(position)
            self.fill_stack(position)
        return self.count(self.stacks[pair.target_length][0].node, nbest, uses)

    cdef int sort_pieces(self) except -1 nogil:
        cdef int32_t position, block, length = self.rules.pair.target_length
        cdef Piece piece
        cdef Words words
        cdef size_t i
        self.blocks = (self.rules.pair.source_length + 63) // 64
        self.pieces.resize(LONGEST + 1)
        self.stacks.resize(LONGEST + 1)
        for position in range(length + 1):
            self.pieces[position].clear()
            self.stacks[position].clear()
        memset(&words, 0, sizeof(Words))
        for position in range(self.rules.pair.source_length):
            words.bits[position // 64] |= <uint64_t>1 << position % 64
        self.lost.assign(length + 1, words)
        for i in range(<size_t>self.rules.pair.source_length * self.rules.corpus.max_span):
            for piece in self.parser.cells[i]:
                self.pieces[piece.end].push_back(piece)
                words = words_of(&piece)
                for block in range(self.blocks):
                    self.lost[piece.start].bits[block] &= ~words.bits[block]
        for position in range(length - 1, -1, -1):
            for block in range(self.blocks):
                self.lost[position].bits[block] &= self.lost[position + 1].bits[block]
        return 0

    cdef int start(self) except -1 nogil:
        cdef State state
        cdef Step step
        memset(&state, 0, sizeof(State))
        memset(&step, 0, sizeof(Step))
        state.node, step.rule = self.graph.add_node(), NO_RULE
        self.give_up(&state, &step, 0)
        state.gain = step.score - state.price
        self.stacks[0].push_back(state)
        return self.graph.add_step(state.node, &step)

    cdef inline void give_up(self, State* state, Step* step, int32_t position) noexcept nogil:
        """Leave out the source words that can no longer be covered, so that pruning sees their cost early."""
        cdef uint64_t words
        cdef int32_t block, word
        for block in range(self.blocks):
            words = self.lost[position].bits[block] & ~state.done.bits[block]
            state.done.bits[block] |= words
            while words:
                word = 64 * block + lowest_bit(words)
                state.price += self.rules.source_prices[word + 1] - self.rules.source_prices[word]
                step.score, step.faults, words = step.score + FAULT, step.faults + 1, words & (words - 1)

    cdef inline State joined(
        self, const State* before, const Piece* piece, int32_t position, Step* step
    ) noexcept nogil:
        cdef State state = before[0]
        cdef Words words
        cdef int32_t block, jump
        step.rule, step.tails[0], step.score = NO_RULE, before.node, self.graph.nodes[before.node].best
        if piece == NULL:
            step.arity, step.faults = 1, 1
        else:
            jump, words = abs(piece.source_start - before.source_end), words_of(piece)
            step.arity, step.tails[1], step.faults = 2, piece.node, jump > self.distortion_limit
            step.score += self.graph.nodes[piece.node].best + DISTORTION * jump
            for block in range(BLOCKS):
                state.done.bits[block] |= words.bits[block]
            state.source_end = piece.source_end
            state.price += self.rules.source_prices[piece.source_end] - self.rules.source_prices[piece.source_start]
        step.score += FAULT * step.faults
        self.give_up(&state, step, position)
        state.gain = step.score - state.price - self.rules.target_prices[position]
        return state

    cdef int find_joins(self, int32_t position) except -1 nogil:
        """The best ways to reach a target position."""
        cdef const Piece* piece
        cdef const State* state
        cdef Words words
        cdef Step step
        cdef double gain, floor = -INFINITY
        cdef size_t i, j
        self.joins.clear()
        for i in range(self.pieces[position].size()):
            piece = &self.pieces[position][i]
            words = words_of(piece)
            for j in range(self.stacks[piece.start].size()):
                state = &self.stacks[piece.start][j]
                if state.gain + piece.gain < floor:
                    break
                if not overlap(&words, &state.done):
                    gain = self.joined(state, piece, position, &step).gain
                    if gain >= floor:
                        floor = max(floor, gain - self.threshold)
                        self.joins.push_back(Join(gain, state, piece, self.joins.size()))
        for j in range(self.stacks[position - 1].size()):
            state = &self.stacks[position - 1][j]
            gain = self.joined(state, NULL, position, &step).gain
            if gain >= floor:
                self.joins.push_back(Join(gain, state, NULL, self.joins.size()))
        if self.joins.size() > self.join_limit:
            nth_element(self.joins.begin(), self.joins.begin() + self.join_limit, self.joins.end(), better_join)
            self.joins.resize(self.join_limit)
        return 0

    cdef int fill_stack(self, int32_t position) except -1 nogil:
        cdef vector[State]* stack = &self.stacks[position]
        cdef int64_t* place
        cdef uint64_t key
        cdef int32_t block
        cdef State state
        cdef Step step
        cdef Join join
        map_clear(&self.places)
        for join in self.joins:
            state = self.joined(join.state, join.piece, position, &step)
            key = state.source_end if position < self.rules.pair.target_length else 0
            for block in range(self.blocks):
                key = combine(key, state.done.bits[block])
            place = map_slot(&self.places, key)
            if place[0] == ABSENT:
                place[0], state.node = stack.size(), self.graph.add_node()
                stack.push_back(state)
            stack[0][place[0]].gain = max(stack[0][place[0]].gain, state.gain)
            self.graph.add_step(stack[0][place[0]].node, &step)
        sort(stack.begin(), stack.end(), better_state)
        stack.resize(min(stack.size(), self.beam))
        return 0

    cdef int count(self, int32_t root, size_t nbest, vector[Use]* uses) except -1 nogil:
        """The derivations share a count of one. Those with more faults than the best have no share."""
        cdef const Derivation* derivation
        cdef const UsableRule* rule
        cdef size_t i, rank = 0, counted = 0
        cdef int32_t number, faults, allowed = 0
        self.tallies.assign(self.rules.usable.size(), 0)
        while rank < nbest and self.graph.find(root, rank, &derivation):
            self.listed.clear()
            faults = self.graph.list_rules(derivation, &self.listed)
            allowed, rank = allowed if rank else faults, rank + 1
            if faults <= allowed:
                counted += 1
                for number in self.listed:
                    self.tallies[number] += 1
        for i in range(self.tallies.size()):
            if self.tallies[i]:
                rule = &self.rules.usable[i]
                uses.push_back(Use(rule.key, rule.source_key, rule.target_key, <double>self.tallies[i] / counted))
        return PARTLY if allowed else WHOLE
