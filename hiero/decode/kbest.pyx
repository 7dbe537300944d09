"""Lazy k-best extraction (Huang and Chiang 2005, algorithm 3), keeping one derivation for each translation.

Duplicates are dropped at every hypothesis, not just the root, so spurious ambiguity cannot swamp the list. An
explicit stack replaces the recursion, because a long line's glue derivation is as deep as the line is long.
"""

cimport cython
from libc.stdint cimport int64_t

from hiero.core.hashing cimport combine
from hiero.core.hashmap cimport ABSENT, map_free, map_get, map_slot
from hiero.core.heap cimport heap_pop, heap_push
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.corpus.vocabulary cimport spelling_hash
from hiero.decode.forest cimport child_of, choices_of, first_free_choice, rule_at
from hiero.grammar.source cimport Matcher, gap_symbol

cdef int32_t ONE_GAP = -1
cdef uint64_t BASE = 0x9E3779B97F4A7C15ULL


cdef inline bint is_exhausted(const Listing* listing) noexcept nogil:
    return listing.unexpanded == NULL and listing.queue.empty()


cdef inline uint64_t word_hash(Matcher matcher, int32_t word) noexcept nogil:
    return spelling_hash(matcher.target_words, word)


@cython.final
cdef class KBest:
    def __cinit__(self, RuleScorer rules not None):
        self.rules = rules
        self.identity = Rule(0, 1, 0, 0, &ONE_GAP, NULL, NULL, NULL)

    def __dealloc__(self):
        self.clear()
        arena_free(&self.arena)

    cdef void clear(self) noexcept nogil:
        """Forget the last forest."""
        arena_reset(&self.arena)
        self.listings.clear()
        self.wanted.clear()
        map_free(&self.listing_by_hypothesis)
        map_free(&self.known_words)

    cdef Derivation* derivation(self, const Hypothesis* hypothesis, size_t rank) except? NULL nogil:
        """The hypothesis's derivation of this rank, counting from 0, or NULL if it has too few."""
        cdef Listing* listing = self.listing(hypothesis)
        cdef Derivation* last
        cdef int32_t first, gap
        self.wanted.push_back(Request(listing, rank))
        while not self.wanted.empty():
            listing = self.wanted.back().listing
            last = listing.unexpanded
            if listing.found.size() > self.wanted.back().rank or is_exhausted(listing):
                self.wanted.pop_back()
            elif last != NULL:
                first = first_free_choice(last.ranks, last.edge.application.group.gaps)
                if not self.must_wait(last, first, 1):
                    for gap in range(first, last.edge.application.group.gaps):
                        self.enqueue(listing, last.edge, last, gap)
                    listing.unexpanded = NULL
            elif not self.must_wait(<Derivation*>listing.queue[0].item, 0, 0):
                self.take(listing)
        return listing.found[rank] if rank < listing.found.size() else NULL

    cdef Listing* listing(self, const Hypothesis* hypothesis) except NULL nogil:
        cdef int64_t known = map_get(&self.listing_by_hypothesis, <uint64_t>hypothesis)
        if known != ABSENT:
            return <Listing*>known
        self.listings.resize(self.listings.size() + 1)
        cdef Listing* listing = &self.listings.back()
        listing.number = self.listings.size()
        listing.unexpanded = NULL
        map_slot(&self.listing_by_hypothesis, <uint64_t>hypothesis)[0] = <int64_t>listing
        cdef const Edge* edge = hypothesis.edges
        while edge != NULL:
            self.enqueue(listing, edge, NULL, 0)
            edge = edge.next
        return listing

    cdef int enqueue(
        self, Listing* listing, const Edge* edge, const Derivation* neighbour, int32_t gap
    ) except -1 nogil:
        """Queue an edge's best derivation or, given a neighbour, the one with the next derivation in this gap."""
        cdef int32_t gaps = edge.application.group.gaps, i
        cdef double score = edge.score
        cdef Listing* child
        if neighbour != NULL:
            child = self.listing(child_of(edge, gap))
            if child.found.size() <= <size_t>neighbour.ranks[gap] + 1:
                return 0
            score = neighbour.score + child.found[neighbour.ranks[gap] + 1].score - neighbour.children[gap].score
        cdef Derivation* derivation = <Derivation*>arena_allocate(&self.arena, sizeof(Derivation) + 4 * gaps)
        derivation[0] = Derivation(edge, score, <int32_t*>(derivation + 1), NULL, NULL, 0, 1)
        for i in range(gaps):
            derivation.ranks[i] = 0 if neighbour == NULL else neighbour.ranks[i] + (i == gap)
        return heap_push(&listing.queue, score, derivation)

    cdef bint must_wait(self, const Derivation* derivation, int32_t first_gap, int32_t further) except -1 nogil:
        """Ask for a child derivation that is still to be found, `further` ranks beyond the one in use, if any is."""
        cdef Listing* child
        cdef size_t rank
        cdef int32_t gap
        for gap in range(first_gap, derivation.edge.application.group.gaps):
            child, rank = self.listing(child_of(derivation.edge, gap)), derivation.ranks[gap] + further
            if child.found.size() <= rank and not is_exhausted(child):
                self.wanted.push_back(Request(child, rank))
                return True
        return False

    cdef int take(self, Listing* listing) except -1 nogil:
        """Take the best queued derivation, and list it if its words are new."""
        cdef Derivation* derivation = <Derivation*>listing.queue[0].item
        cdef const Edge* edge = derivation.edge
        cdef int32_t gaps = edge.application.group.gaps, gap, symbol
        cdef uint64_t value, shift
        heap_pop(&listing.queue)
        listing.unexpanded = derivation
        derivation.rule = self.rule_of(edge)
        derivation.children = <Derivation**>arena_allocate(&self.arena, sizeof(Derivation*) * gaps)
        for gap in range(gaps):
            derivation.children[gap] = self.listing(child_of(edge, gap)).found[derivation.ranks[gap]]
        for symbol in derivation.rule.target[:derivation.rule.length]:
            if symbol < 0:
                value = derivation.children[gap_symbol(symbol)].words_hash
                shift = derivation.children[gap_symbol(symbol)].words_shift
            else:
                value = word_hash(<Matcher>self.rules.tables[edge.application.match.prefix.table].matcher, symbol)
                shift = BASE
            derivation.words_hash = derivation.words_hash * shift + value
            derivation.words_shift *= shift
        cdef int64_t* known = map_slot(&self.known_words, combine(listing.number, derivation.words_hash))
        if known[0] == ABSENT:
            known[0] = 0
            listing.found.push_back(derivation)
        return 0

    cdef const Rule* rule_of(self, const Edge* edge) except NULL nogil:
        if edge.application.match == NULL:
            return &self.identity
        cdef const Rule* rules = self.rules.rules_of(edge.application.match.prefix).rules
        return rules + rule_at(edge.application.group, choices_of(edge)[0]).index
