"""The translations of each span of the input, and the future costs of the stretches that search may leave open.

The chart has found the phrases. Here each becomes a hypothesis of its own, with no recombination, since phrases with
the same states may still differ in their orientations.
"""

cimport cython
from libc.math cimport INFINITY
from libc.string cimport memcpy
from libcpp.algorithm cimport sort, stable_sort

from hiero.core.hashing cimport hash_bytes
from hiero.core.heap cimport ranks_higher
from hiero.core.memory cimport arena_allocate, arena_free, arena_reset
from hiero.decode.forest cimport (
    Application, Edge, ScoredRule, choices_of, edge_size, hypothesis_at, rule_at, runs_of, states_of,
)
from hiero.grammar.orientation cimport TOWARDS_NEXT
from hiero.grammar.source cimport Rule


cdef inline bint starts_later(const Arc& one, const Arc& other) noexcept nogil:
    return one.start > other.start


@cython.final
cdef class Options:
    """`names` are those of the six orientation features, or there are none."""

    def __cinit__(self, system, names, weights):
        self.reader, self.features = RuleValues(system.tables, names), len(system.features)
        self.weights = [weights[name] for name in names]
        self.weights.resize(ORIENTATION_VALUES)

    def __dealloc__(self):
        arena_free(&self.arena)

    cdef int collect(self, Chart chart) except -1 nogil:
        cdef Constituent* parsed
        arena_reset(&self.arena)
        self.final = chart.lattice.last_position - 1
        self.spans.assign(self.final + 1, NULL)
        for parsed in chart.constituents:
            if 0 < parsed.start < parsed.end <= self.final:
                self.add_span(chart, parsed)
        self.measure(chart.lattice.arcs)
        return self.look_ahead()

    cdef int add_span(self, Chart chart, const Constituent* parsed) except -1 nogil:
        cdef size_t stride = sizeof(Hypothesis) + 8 * self.features + sizeof(Orientations), i
        cdef Application* application = parsed.applications
        cdef const Rule* rules
        cdef const ScoredRule* rule
        cdef Hypothesis* phrase
        cdef Orientations* orientations
        cdef int32_t rank
        self.ranking.clear()
        while application != NULL:
            if application.group.gaps == 0:
                application.group = chart.placer.placed(application.group, application.match, &self.arena)
                rules = chart.rules.rules_of(application.match.prefix).rules if self.reader.count else NULL
                for rank in range(application.group.size):
                    rule = rule_at(application.group, rank)
                    phrase = <Hypothesis*>arena_allocate(&self.arena, stride + edge_size(0))
                    phrase[0] = Hypothesis(application.arc_score + rule.score, <Edge*>(<char*>phrase + stride))
                    phrase.edges[0] = Edge(NULL, application, phrase.score)
                    choices_of(phrase.edges)[0] = rank
                    memcpy(states_of(phrase), runs_of(rule, 0, 0), 8 * self.features)
                    orientations = <Orientations*>after_states(phrase, self.features)
                    orientations.values = [0, 0, 0, 0, 0, 0]
                    if rules != NULL:
                        self.reader.read(application.match.prefix.table, rules + rule.index, orientations.values)
                    orientations.key = hash_bytes(<char*>&orientations.values[TOWARDS_NEXT], 3 * sizeof(float))
                    orientations.ahead = self.best_of(orientations.values, TOWARDS_NEXT)
                    self.ranking.push_back(
                        Ranked(phrase.score + self.best_of(orientations.values, 0) + orientations.ahead, phrase)
                    )
            application = application.next
        if self.ranking.empty():
            return 0
        stable_sort(self.ranking.begin(), self.ranking.end(), ranks_higher)
        cdef Span* span = <Span*>arena_allocate(&self.arena, sizeof(Span) + stride * self.ranking.size())
        span[0] = Span(parsed[0], self.spans[parsed.start], self.ranking[0].priority)
        span.phrases.hypotheses, span.phrases.stride = <char*>(span + 1), stride
        span.phrases.hypothesis_count = self.ranking.size()
        for i in range(self.ranking.size()):
            memcpy(hypothesis_at(&span.phrases, i), self.ranking[i].item, stride)
        self.spans[parsed.start] = span
        return 0

    cdef double best_of(self, const float* values, int32_t first) noexcept nogil:
        cdef const double* weights = &self.weights[first]
        return max(weights[0] * values[first], weights[1] * values[first + 1], weights[2] * values[first + 2])

    cdef int look_ahead(self) except -1 nogil:
        """Fill the tables of estimates, from right to left."""
        cdef int32_t start, end, middle
        cdef size_t cell
        cdef double estimate
        cdef const Span* span
        self.to_final.assign(self.final + 1, -INFINITY)
        self.to_final[self.final] = 0
        self.estimates.assign(<size_t>self.final * WINDOW, -INFINITY)
        for start in range(self.final - 1, 0, -1):
            span = self.spans[start]
            while span != NULL:
                middle = span.phrases.end
                self.to_final[start] = max(self.to_final[start], span.estimate + self.to_final[middle])
                for end in range(middle, min(start + WINDOW, self.final) + 1):
                    cell = <size_t>start * WINDOW + end - start - 1
                    estimate = span.estimate + estimate_between(self, middle, end)
                    self.estimates[cell] = max(self.estimates[cell], estimate)
                span = span.next
        return 0

    cdef int measure(self, vector[Arc] arcs) except -1 nogil:
        cdef Arc arc
        cdef int32_t end
        cdef size_t cell
        self.distances.assign(<size_t>self.final * WINDOW, TOO_FAR)
        sort(arcs.begin(), arcs.end(), starts_later)
        for arc in arcs:
            for end in range(arc.end, min(arc.start + WINDOW, self.final) + 1):
                cell = <size_t>arc.start * WINDOW + end - arc.start - 1
                self.distances[cell] = min(<int32_t>self.distances[cell], 1 + distance_between(self, arc.end, end))
        return 0
