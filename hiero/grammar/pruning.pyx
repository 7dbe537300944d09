"""Keeping the better rules of each source side."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair
from libcpp.vector cimport vector

from hiero.grammar.records cimport (
    Group, RuleStream, append_cells, body_size, count_bodies, open_group, read_body, read_group,
)
from hiero.grammar.source cimport Rule

ctypedef const int32_t* Body
ctypedef pair[double, Body] Ranked  # the negated score, so that the best come first and ties keep their order


@cython.final
cdef class Pruner:
    """`weights` and `floors` have a value for each feature; a rule that lacks a feature has 0 for it.

    Of the rules that reach every floor, the best `top` stay, unless they score more than `margin` below the best. Only
    rules with the same label compete, or a label could be lost. Any number of threads may use one.
    """

    cdef vector[double] weights, floors
    cdef size_t top, positive_floors
    cdef double margin

    def __cinit__(self, weights, floors, top=None, margin=None):
        if len(weights) != len(floors):
            raise ValueError("there must be a weight and a floor for each feature")
        self.weights, self.floors = weights, floors
        self.positive_floors = sum([floor > 0 for floor in floors])
        self.top, self.margin = min(top or 1 << 30, 1 << 30), INFINITY if margin is None else margin

    def prune(self, RuleStream rules not None):
        """A new stream, with each source side's rules from best to worst."""
        cdef RuleStream kept = RuleStream()
        cdef const int32_t* cell = rules.cells.data()
        cdef vector[Ranked] ranked
        cdef vector[size_t] taken  # for each label
        cdef vector[double] best
        cdef Group group
        cdef Ranked item
        cdef size_t place, label
        with nogil:
            while cell < rules.cells.data() + rules.cells.size():
                cell = read_group(cell, &group)
                self.rank(group.bodies, cell, &ranked)
                if ranked.empty():
                    continue
                place = open_group(&kept.cells, group.source, group.length)
                for item in ranked:
                    label = item.second[0] >> 8
                    taken.resize(max(taken.size(), label + 1))
                    best.resize(taken.size())
                    if not taken[label]:
                        best[label] = item.first
                    if taken[label] < self.top and item.first - best[label] <= self.margin:
                        taken[label] += 1
                        append_cells(&kept.cells, item.second, body_size(item.second))
                        count_bodies(&kept.cells, place, 1)
                for item in ranked:
                    taken[item.second[0] >> 8] = 0
        return kept

    cdef int rank(self, Body body, Body end, vector[Ranked]* ranked) except -1 nogil:
        cdef Rule rule
        cdef Body start
        cdef double score, floor
        cdef size_t positive
        cdef int32_t i
        cdef bint passes
        ranked.clear()
        while body < end:
            start, body = body, read_body(body, &rule)
            score, positive, passes = 0, 0, True
            for i in range(rule.feature_count):
                floor = self.floors.at(rule.features[i])
                score += self.weights[rule.features[i]] * rule.values[i]
                passes &= rule.values[i] >= <float>floor
                positive += floor > 0
            if passes and positive >= self.positive_floors:
                ranked.push_back(Ranked(-score, start))
        sort(ranked.begin(), ranked.end())
        return 0
