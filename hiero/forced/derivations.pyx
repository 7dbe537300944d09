"""Unlike the decoder's lists, these hold every derivation: all of them have the same words."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.core.heap cimport heap_pop, heap_push
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.decode.forest cimport first_free_choice
from hiero.grammar.aligned cimport MAX_GAPS


@cython.final
cdef class Derivations:
    """A node must have all its steps before it is a tail, and the graph must be whole before `find`."""

    def __dealloc__(self):
        arena_free(&self.arena)

    cdef void clear(self) noexcept nogil:
        self.nodes.clear()
        self.steps.clear()
        self.ranked_nodes = 0
        arena_reset(&self.arena)

    cdef int32_t add_node(self) except -1 nogil:
        self.nodes.push_back(Node(-INFINITY, -1, -1))
        return self.nodes.size() - 1

    cdef int add_step(self, int32_t node, const Step* step) except -1 nogil:
        cdef Node* head = &self.nodes[node]
        self.steps.push_back(step[0])
        self.steps.back().next = head.steps
        head.steps, head.best = self.steps.size() - 1, max(head.best, step.score)
        return 0

    cdef int offer(self, int32_t ranking, Derivation derivation) except -1 nogil:
        cdef Derivation* kept = <Derivation*>arena_allocate(&self.arena, sizeof(Derivation))
        kept[0] = derivation
        return heap_push(&self.rankings[ranking].waiting, derivation.score, kept)

    cdef int find(self, int32_t node, size_t rank, const Derivation** found) except -1 nogil:
        """Return whether the node has a derivation of this rank."""
        cdef int32_t tail, step = self.nodes[node].steps, number = self.nodes[node].ranking
        cdef const Derivation* old
        cdef const Derivation* new
        cdef const Derivation* last
        cdef Derivation offered
        if number < 0:
            if self.rankings.size() < self.nodes.size():  # all at once, so that none moves during the recursion
                self.rankings.resize(self.nodes.size())
            number = self.nodes[node].ranking = self.ranked_nodes
            self.ranked_nodes += 1
            self.rankings[number].found.clear()
            self.rankings[number].waiting.clear()
            self.rankings[number].expanded = 0
            for tail in range(MAX_GAPS):
                offered.ranks[tail] = 0
            while step >= 0:
                offered.step, offered.score, step = &self.steps[step], self.steps[step].score, self.steps[step].next
                self.offer(number, offered)
        cdef Ranking* ranking = &self.rankings[number]
        while ranking.found.size() <= rank:
            if ranking.expanded < ranking.found.size():
                last, ranking.expanded = ranking.found.back(), ranking.found.size()
                for tail in range(first_free_choice(last.ranks, last.step.arity), last.step.arity):
                    if self.find(last.step.tails[tail], last.ranks[tail] + 1, &new):
                        self.find(last.step.tails[tail], last.ranks[tail], &old)
                        offered = last[0]
                        offered.score += new.score - old.score
                        offered.ranks[tail] += 1
                        self.offer(number, offered)
            if ranking.waiting.empty():
                return False
            ranking.found.push_back(<Derivation*>ranking.waiting[0].item)
            heap_pop(&ranking.waiting)
        found[0] = ranking.found[rank]
        return True

    cdef int list_rules(self, const Derivation* derivation, vector[int32_t]* rules) except -1 nogil:
        """Append a derivation's rules, and return its faults."""
        cdef const Step* step = derivation.step
        cdef const Derivation* below
        cdef int tail, faults = step.faults
        if step.rule != NO_RULE:
            rules.push_back(step.rule)
        for tail in range(step.arity):
            self.find(step.tails[tail], derivation.ranks[tail], &below)
            faults += self.list_rules(below, rules)
        return faults
