"""Cube pruning (Chiang 2007), with each constituent's share of the pop limit set by an outside estimate.

A constituent's loss is how far the best parse that uses it falls below the best parse, by estimates that leave out
what stateful features add where phrases meet. Its share of the pop limit falls as exp(-loss / temperature),
and an application whose share would be under one pop is not tried. The temperature grows with the pop limit, so a
larger limit both deepens and widens the search.

The queue is ordered by only a part of what the joins add. With all of it, one bad join hides the cube behind it.
"""

cimport cython
from libc.math cimport INFINITY, exp, isfinite, log
from libc.string cimport memcpy
from libcpp.algorithm cimport stable_sort

from hiero.core.hashing cimport combine
from hiero.core.heap cimport heap_pop, heap_push, ranks_higher
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.core.signals cimport heed_signals
from hiero.decode.feature cimport Phrase
from hiero.decode.forest cimport (
    ScoredRule, choices_of, edge_size, fillers_of, first_free_choice, hypothesis_at, move_edges, recombine, rule_at,
    states_of,
)
from hiero.decode.outside cimport estimate_inside_and_outside, inside_of
from hiero.decode.rule_scorer cimport fill_gaps

# Found by comparing curves of model score against time.
cdef double WARMING = 0.45  # the temperature, in units of the score scale, for each factor e in the pop limit
cdef double PREFIX_POPS = 2.5  # times the pop limit, for the glued start of the sentence, which every path needs
cdef double COOLING_IN_CONTEXT = 0.6  # a feature that reads the whole sentence makes the estimates surer
cdef double JOIN_SHARE = 0.4
cdef size_t SMALL_CHART = 48  # up to this many constituents there is little time to save, and each gets a full share


@cython.final
cdef class CubePruner:
    """`score_scale` is about what one decimal order of language model probability weighs."""

    def __cinit__(self, RuleScorer rules not None, Placer placer not None, double score_scale):
        self.placer = placer
        self.rules, self.features, self.score_scale = rules, rules.scorers.size(), score_scale
        self.seen.resize(256)

    def __dealloc__(self):
        arena_free(&self.forest)
        arena_free(&self.scratch)

    cdef int search(self, vector[Constituent*]& constituents, double pop_limit, bint keep_alternatives) except -1 nogil:
        """Give the constituents their hypotheses. The pop limit may be infinite."""
        cdef Constituent* root = constituents.back()
        cdef Constituent* constituent
        cdef double temperature = INFINITY, loss, share
        cdef bint in_context = self.placer.scorer is not None
        if constituents.size() > SMALL_CHART:
            temperature = self.score_scale * max(WARMING * log(pop_limit), 1.0)
            temperature *= COOLING_IN_CONTEXT if in_context else 1
        cdef double beam = temperature * log(2 * pop_limit)
        self.keep_alternatives, self.popped = keep_alternatives, 0
        arena_reset(&self.forest)
        estimate_inside_and_outside(constituents.data(), constituents.size())
        for constituent in constituents:
            loss = root.inside - constituent.inside - constituent.outside
            if loss < beam:
                if constituent.start == 0:
                    share = PREFIX_POPS * (exp(-loss / temperature) if in_context else 1)
                else:
                    share = min(2 * exp(-loss / temperature), 1.0)
                self.fill(constituent, pop_limit * share, root.inside - beam - constituent.outside)
        return 0

    cdef int fill(self, Constituent* constituent, double pops, double lowest_inside) except -1 nogil:
        cdef Application* application = constituent.applications
        cdef Hypothesis* hypothesis
        cdef const Edge* edge
        cdef int32_t choice, choices
        if self.scratch.held > 1 << 18:
            arena_reset(&self.scratch)
        self.queue.clear()
        self.kept.clear()
        self.round += 1
        while application != NULL:
            if inside_of(application) >= lowest_inside:
                application.group = self.placer.placed(application.group, application.match, &self.forest)
                self.push(application, NULL, 0)
            application = application.next
        while not self.queue.empty():
            hypothesis = <Hypothesis*>self.queue[0].item
            edge = hypothesis.edges
            heap_pop(&self.queue)
            heed_signals(self.popped, 1 << 18)
            self.popped += 1
            if isfinite(hypothesis.score):  # a forbidden candidate only leads on to its neighbours
                self.accept(hypothesis)
                pops -= 1
                if pops < 0.5:
                    break
            choices = edge.application.group.gaps + 1
            for choice in range(first_free_choice(choices_of(edge), choices), choices):
                self.push(edge.application, edge, choice)
        return self.publish(constituent)

    cdef int push(self, const Application* application, const Edge* neighbour, int32_t advanced) except -1 nogil:
        """Score and queue the corner of a cube or, given a neighbour, the edge that differs from it in one choice."""
        cdef int32_t gaps = application.group.gaps, gap
        if neighbour != NULL and choices_of(neighbour)[advanced] + 1 == (
            fillers_of(application)[advanced - 1].hypothesis_count if advanced else application.group.size
        ):
            return 0
        cdef size_t size = sizeof(Hypothesis) + 8 * self.features, feature
        cdef Hypothesis* hypothesis = <Hypothesis*>arena_allocate(&self.scratch, size + edge_size(gaps))
        cdef Edge* edge = <Edge*>(<char*>hypothesis + size)
        cdef int32_t* choices = choices_of(edge)
        for gap in range(gaps + 1):
            choices[gap] = 0 if neighbour == NULL else choices_of(neighbour)[gap] + (gap == advanced)
        cdef const ScoredRule* rule = rule_at(application.group, choices[0])
        edge[0] = Edge(NULL, application, application.arc_score + rule.score)
        for gap in range(gaps):
            if fillers_of(application)[gap].hypothesis_count == 0:
                return 0
            edge.score += hypothesis_at(fillers_of(application)[gap], choices[gap + 1]).score
        cdef Phrase phrase
        cdef double estimate = edge.score
        for feature in range(self.features):
            fill_gaps(self.rules, feature, rule, edge, &phrase)
            edge.score += self.rules.scorer_weights[feature] * phrase.score
            states_of(hypothesis)[feature] = phrase.state if application.match != NULL else 0  # one root for all
        hypothesis[0] = Hypothesis(edge.score if isfinite(edge.score) else -INFINITY, edge)
        return heap_push(&self.queue, (1 - JOIN_SHARE) * estimate + JOIN_SHARE * hypothesis.score, hypothesis)

    cdef Seen* place_of(self, const Hypothesis* hypothesis) noexcept nogil:
        """The entry with the same states, or else a free one."""
        cdef const uint64_t* states = states_of(hypothesis)
        cdef uint64_t slot = 0
        cdef size_t feature
        cdef Seen* entry
        for feature in range(self.features):
            slot = combine(slot, states[feature])
        while True:
            entry = &self.seen[slot & (self.seen.size() - 1)]
            if entry.round != self.round:
                return entry
            for feature in range(self.features):
                if states_of(entry.hypothesis)[feature] != states[feature]:
                    break
            else:
                return entry
            slot += 1

    cdef int accept(self, Hypothesis* hypothesis) except -1 nogil:
        """Keep a candidate, or recombine it with the one that has its states."""
        cdef Ranked kept
        if 2 * self.kept.size() >= self.seen.size():
            self.seen.assign(2 * self.seen.size(), Seen(NULL, 0))
            for kept in self.kept:
                self.place_of(<Hypothesis*>kept.item)[0] = Seen(<Hypothesis*>kept.item, self.round)
        cdef Seen* entry = self.place_of(hypothesis)
        if entry.round != self.round:
            entry[0] = Seen(hypothesis, self.round)
            self.kept.push_back(Ranked(0, hypothesis))
        else:
            recombine(entry.hypothesis, hypothesis)
        return 0

    cdef int publish(self, Constituent* constituent) except -1 nogil:
        """Move the kept hypotheses from scratch memory into the forest, best first."""
        cdef size_t stride = sizeof(Hypothesis) + 8 * self.features, i
        for i in range(self.kept.size()):
            self.kept[i].priority = (<Hypothesis*>self.kept[i].item).score
        stable_sort(self.kept.begin(), self.kept.end(), ranks_higher)
        constituent.hypotheses = <char*>arena_allocate(&self.forest, stride * self.kept.size())
        constituent.hypothesis_count, constituent.stride = self.kept.size(), stride
        for i in range(self.kept.size()):
            memcpy(hypothesis_at(constituent, i), self.kept[i].item, stride)
        for i in range(self.kept.size()):
            move_edges(hypothesis_at(constituent, i), &self.forest, self.keep_alternatives)
        return 0
