"""Cube pruning (Chiang 2007), with each constituent's share of the work set by an outside estimate."""

cimport cython
from libc.math cimport INFINITY, exp, fabs, isfinite, log
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport stable_sort

from hiero.core.hashing cimport combine
from hiero.core.heap cimport heap_pop, heap_push, heap_replace_top, ranks_higher
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.decode.feature cimport Phrase
from hiero.decode.forest cimport (
    choices_of, edge_size, fillers_of, first_free_choice, hypothesis_at, rule_at, states_of,
)
from hiero.decode.outside cimport estimate_inside_and_outside
from hiero.decode.rule_scorer cimport fill_gaps


cdef inline Edge* edge_of(const Candidate* candidate) noexcept nogil:
    return <Edge*>(candidate + 1)


@cython.final
cdef class CubePruner:
    def __cinit__(self, RuleScorer rules not None):
        self.rules, self.features = rules, rules.scorers.size()
        self.temperature = sum([fabs(weight) for weight in rules.scorer_weights])
        self.seen.resize(256)
        self.knobs = [3.0, 1.0, 0.0, 100.0, 4.0, 0.0, 1.0, 0.0, 0.0, 0.0]

    def __dealloc__(self):
        arena_free(&self.forest)
        arena_free(&self.scratch)

    cdef Hypothesis* search(
        self, vector[Constituent*]& constituents, int64_t pop_limit, bint keep_alternatives
    ) except? NULL nogil:
        cdef Constituent* root = constituents.back()
        cdef Constituent* constituent
        cdef Application* application
        cdef double loss, budget
        self.keep_alternatives = keep_alternatives
        arena_reset(&self.forest)
        for constituent in constituents:
            application = constituent.applications
            while application != NULL:
                application.estimate += self.knobs[2]
                application = application.next
        estimate_inside_and_outside(constituents.data(), constituents.size())
        for constituent in constituents:
            loss = root.inside - constituent.inside - constituent.outside
            if not isfinite(loss):
                continue
            if not pop_limit:
                self.fill(constituent, INFINITY, INFINITY)
            elif not self.temperature:
                self.fill(constituent, pop_limit, pop_limit)
            else:
                budget = pop_limit * exp(-loss / (self.knobs[0] * self.temperature))
                if constituent.start == 0:
                    budget = pop_limit * self.knobs[4] * exp(-loss * self.knobs[5] / (self.knobs[0] * self.temperature))
                if budget > 0.5 or pop_limit >= 2000:
                    self.fill(constituent, budget, max(1, pop_limit // 2000))
        return hypothesis_at(root, 0) if root.hypothesis_count else NULL

    cdef int fill(self, Constituent* constituent, double budget, double guaranteed) except -1 nogil:
        cdef const Application* application = constituent.applications
        cdef Candidate* candidate
        cdef Edge* edge
        cdef int32_t choice
        cdef double pops = 0, best = -INFINITY, floor = -INFINITY
        if self.scratch.held > 1 << 18:
            arena_reset(&self.scratch)
        self.queue.clear()
        self.kept.clear()
        self.round += 1
        while application != NULL:
            self.push(application, NULL, 0, floor)
            application = application.next
        while not self.queue.empty() and self.queue[0].priority >= floor:
            candidate = <Candidate*>self.queue[0].item
            edge = edge_of(candidate)
            if candidate.hypothesis == NULL:
                self.evaluate(candidate)
                if isfinite(edge.score):
                    heap_replace_top(&self.queue, Ranked(edge.score, candidate))
                    continue
            heap_pop(&self.queue)
            if isfinite(edge.score):
                self.accept(candidate)
                pops += 1
                self.pops += 1
                if pops >= budget and pops >= guaranteed:
                    break
                best = max(best, edge.score)
                if pops >= guaranteed:
                    floor = best - self.knobs[3] * self.temperature * log(budget / pops)
            for choice in range(
                first_free_choice(choices_of(edge), edge.application.group.gaps + 1), edge.application.group.gaps + 1
            ):
                self.push(edge.application, edge, choice, floor)
        return self.publish(constituent)

    cdef int push(self, const Application* application, const Edge* neighbour, int32_t advanced, double floor) except -1 nogil:
        """Queue the corner of a cube or, given a neighbour, the edge that differs from it in one choice."""
        cdef int32_t gaps = application.group.gaps, gap
        cdef Candidate* candidate = <Candidate*>arena_allocate(&self.scratch, sizeof(Candidate) + edge_size(gaps))
        cdef Edge* edge = edge_of(candidate)
        cdef int32_t* choices = choices_of(edge)
        cdef const Constituent* filler
        for gap in range(gaps + 1):
            choices[gap] = 0 if neighbour == NULL else choices_of(neighbour)[gap] + (gap == advanced)
        if choices[0] == application.group.size:
            return 0
        cdef double score = application.arc_score + rule_at(application.group, choices[0]).score
        for gap in range(gaps):
            filler = fillers_of(application)[gap]
            if choices[gap + 1] == filler.hypothesis_count:
                return 0
            score += hypothesis_at(filler, choices[gap + 1]).score
        candidate.hypothesis = NULL
        edge[0] = Edge(NULL, application, score)
        score += self.knobs[1] * self.temperature * (1 + (gaps - 1) * self.knobs[6] if gaps else 0)
        if score >= floor:
            heap_push(&self.queue, score, candidate)
        return 0

    cdef int evaluate(self, Candidate* candidate) except -1 nogil:
        cdef Edge* edge = edge_of(candidate)
        cdef Hypothesis* hypothesis = <Hypothesis*>arena_allocate(&self.scratch, sizeof(Hypothesis) + 8 * self.features)
        cdef Phrase phrase
        cdef size_t feature
        self.evaluations += 1
        for feature in range(self.features):
            fill_gaps(self.rules, feature, rule_at(edge.application.group, choices_of(edge)[0]), edge, &phrase)
            edge.score += self.rules.scorer_weights[feature] * phrase.score
            states_of(hypothesis)[feature] = phrase.state if edge.application.match != NULL else 0
        hypothesis[0] = Hypothesis(edge.score, edge)
        candidate.hypothesis = hypothesis
        return 0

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

    cdef int accept(self, Candidate* candidate) except -1 nogil:
        """Make the candidate a hypothesis, or recombine it with the one that has its states."""
        cdef Hypothesis* hypothesis = candidate.hypothesis
        cdef Edge* edge = hypothesis.edges
        cdef Ranked kept
        if 2 * self.kept.size() >= self.seen.size():
            self.seen.assign(2 * self.seen.size(), Seen(NULL, 0))
            for kept in self.kept:
                self.place_of(<Hypothesis*>kept.item)[0] = Seen(<Hypothesis*>kept.item, self.round)
        cdef Seen* entry = self.place_of(hypothesis)
        if entry.round != self.round:
            entry[0] = Seen(hypothesis, self.round)
            self.kept.push_back(Ranked(0, hypothesis))
        elif edge.score > entry.hypothesis.score:
            edge.next = entry.hypothesis.edges
            entry.hypothesis[0] = hypothesis[0]
        else:
            edge.next = entry.hypothesis.edges.next
            entry.hypothesis.edges.next = edge
        return 0

    cdef int publish(self, Constituent* constituent) except -1 nogil:
        """Move the kept hypotheses from scratch memory into the forest, best first."""
        cdef size_t stride = sizeof(Hypothesis) + 8 * self.features, i, size
        cdef Hypothesis* hypothesis
        cdef Edge** link
        for i in range(self.kept.size()):
            self.kept[i].priority = (<Hypothesis*>self.kept[i].item).score
        stable_sort(self.kept.begin(), self.kept.end(), ranks_higher)
        constituent.hypotheses = <char*>arena_allocate(&self.forest, stride * self.kept.size())
        constituent.hypothesis_count, constituent.stride = self.kept.size(), stride
        for i in range(self.kept.size()):
            memcpy(hypothesis_at(constituent, i), self.kept[i].item, stride)
        for i in range(self.kept.size()):
            hypothesis = hypothesis_at(constituent, i)
            if not self.keep_alternatives:
                hypothesis.edges.next = NULL
            link = &hypothesis.edges
            while link[0] != NULL:
                size = edge_size(link[0].application.group.gaps)
                link[0] = <Edge*>memcpy(arena_allocate(&self.forest, size), link[0], size)
                link = &link[0].next
        return 0
