"""One thread's decoder: parse, prune, list the best derivations, read them out. It reuses its memory."""

cimport cython
from libc.math cimport INFINITY
from libcpp.vector cimport vector

from hiero.core.signals cimport heed_signals
from hiero.decode.chart cimport Chart
from hiero.decode.context cimport Placer
from hiero.decode.cube cimport CubePruner
from hiero.decode.forest cimport Application, Constituent, hypothesis_at
from hiero.decode.kbest cimport Derivation, KBest
from hiero.decode.readout cimport Readout
from hiero.decode.rule_scorer cimport RuleCache, RuleScorer
from hiero.decode.strategy cimport Strategy
from hiero.grammar.lattice cimport Lattice

import numpy as np

# Sizes of a parse, in uses of rules.
cdef size_t TINY_PARSE = 1000
cdef size_t LARGEST_UNPRUNED_PARSE = 1000000


cdef size_t rule_uses(vector[Constituent*]& constituents) noexcept nogil:
    cdef size_t uses = 0
    cdef Constituent* constituent
    cdef const Application* application
    for constituent in constituents:
        application = constituent.applications
        while application != NULL:
            uses += application.group.size
            application = application.next
    return uses


cdef double score_scale(stateful_weights, all_weights) except -1:
    """The language models' weight, or a typical weight where that is so small that it would starve k-best lists."""
    sizes = sorted([abs(weight) for weight in all_weights if weight]) or [1]
    return max(sum([abs(weight) for weight in stateful_weights]), sizes[(len(sizes) - 1) // 2])


@cython.final
cdef class Search:
    cdef RuleScorer rules
    cdef Placer placer
    cdef Chart chart
    cdef CubePruner pruner
    cdef Strategy strategy  # or None
    cdef KBest kbest
    cdef Readout readout
    cdef object weights
    cdef size_t feature_count

    def __cinit__(self, system, weights, double handicap):
        self.weights, self.feature_count = weights, len(system.feature_names)
        self.rules = RuleScorer(system, weights, handicap)
        self.placer = Placer(self.rules, system, weights)
        self.chart = Chart(self.rules, self.placer, system)
        self.pruner = CubePruner(self.rules, self.placer, score_scale(self.rules.scorer_weights, weights.values()))
        self.kbest = KBest(self.rules)
        self.strategy = system.method and system.method.strategy(system, weights)
        self.readout = Readout(self.rules, system, self.placer, self.strategy)

    cdef double limit_for_list(self, double pop_limit, double tiny_pop_limit) noexcept nogil:
        """Pruning that keeps the best translation may still lose the hundredth, so prune less where that is cheap."""
        cdef size_t uses = rule_uses(self.chart.constituents)
        if self.rules.scorers.empty() and uses <= LARGEST_UNPRUNED_PARSE:  # then the forest is as large as the parse
            return 0
        return tiny_pop_limit if uses <= TINY_PARSE else pop_limit

    def run(
        self,
        Lattice lattice not None,
        RuleCache cache,
        double pop_limit,
        double tiny_pop_limit,
        size_t count,
        size_t describe,
    ):
        """Up to `count` translations: their texts, feature values, scores and the first `describe` ones' steps."""
        cdef Constituent* root = NULL
        cdef Derivation* derivation
        cdef vector[Derivation*] derivations
        if len(lattice.arc_features) + 2 != lattice.arcs.size():
            raise ValueError("the lattice was changed after it was made")
        self.rules.begin(lattice, cache)
        self.placer.begin(lattice)
        self.readout.begin(lattice)
        self.chart.begin(lattice, [
            sum([self.weights.get(name, 0) * value for name, value in features.items()]) if features else 0
            for features in lattice.arc_features
        ])
        if self.strategy is not None:
            self.strategy.begin(self.chart)
        with nogil:
            self.kbest.clear()
            if self.chart.parse():
                if self.strategy is not None:
                    self.strategy.search(self.chart, self.pruner, pop_limit or INFINITY, count > 1)
                else:
                    pop_limit = self.limit_for_list(pop_limit, tiny_pop_limit) if count > 1 else pop_limit
                    self.pruner.search(self.chart.constituents, pop_limit or INFINITY, count > 1)
                root = self.chart.constituents.back()
            while root != NULL and root.hypothesis_count and derivations.size() < count:
                heed_signals(derivations.size(), 1 << 11)
                derivation = self.kbest.derivation(hypothesis_at(root, 0), derivations.size())
                if derivation == NULL:
                    break
                derivations.push_back(derivation)
        feature_values = np.zeros((derivations.size(), self.feature_count))
        cdef double[:, ::1] rows = feature_values
        texts, scores, steps = [], [], []
        for derivation in derivations:
            heed_signals(len(texts), 1 << 11)
            self.readout.walk(derivation, &rows[len(texts), 0])
            texts.append(self.readout.translation())
            scores.append(derivation.score)
            if <size_t>len(steps) < describe:
                steps.append(self.readout.describe_steps())
        return texts, feature_values, scores, steps
