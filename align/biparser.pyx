"""Pruned biparsing with an inversion transduction grammar (Wu 1997) in normal form.

An item pairs a source span with a target span. Its target span and the start of its source span are tight round its
links; unlinked source words belong to the rule before them, and unlinked target words are skipped when two items join.
The right child of a straight join is never straight, nor that of an inverted join inverted. So without gapped rules,
each alignment has one derivation. For each source span, the pruner keeps the best few target spans.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport sort
from libcpp.utility cimport pair as Pair
from libcpp.vector cimport vector

from align.rules cimport Rule, RuleSet, Words, has_gap, propose_rules, word_count
from align.softlinks cimport SoftRows, links_from, soft_rows_of
from align.spans cimport SPAN_FEATURES, Evidence, SpanPair, describe_spans, sum_links, tabulate_model1
from hiero.core.buffers cimport array_from

from collections import namedtuple

import numpy as np

cdef enum:
    LONGEST = 150  # words a side
    ADJOINING = 3  # a gap's filler starts within this many source words of a rule that it follows
    UNSEEN = -1

cdef enum:  # the kinds of derivation
    TERMINAL, STRAIGHT, INVERTED

LONGEST_PAIR = LONGEST
Parsed = namedtuple("Parsed", "links parsed scores shapes span_pairs derivations")


cdef struct Item:
    int start, end  # on the target side
    float merit  # to the pruner
    float best
    float scores[3]  # of the best derivation of each kind
    float counts[3]  # how many derivations there are
    int32_t left[3]  # for a terminal derivation, the rule
    int32_t right[3]  # and the item in its gap, or -1


cdef struct Cell:
    int32_t first, last


cdef inline bint fills_gap(const Item* inner, Words words) noexcept nogil:
    return words.gap_start <= inner.start and inner.end <= words.gap_end


cdef int prepare(Evidence* evidence, const SoftRows* probabilities, const SoftRows* model1,
                 Py_ssize_t pair) except -1 nogil:
    cdef int64_t start = probabilities.offsets[pair]
    sum_links(evidence, probabilities.links + start, probabilities.offsets[pair + 1] - start)
    if evidence.has_model1:
        start = model1.offsets[pair]
        tabulate_model1(evidence, model1.links + start, model1.offsets[pair + 1] - start, False)
        tabulate_model1(evidence, model1.links + start, model1.offsets[pair + 1] - start, True)
    return 0


@cython.final
cdef class Chart:
    cdef RuleSet offer
    cdef Evidence evidence
    cdef float weights[<int>SPAN_FEATURES]
    cdef float inversion
    cdef int beam, sources, targets, start, end  # start and end of the source span being filled
    cdef vector[Item] items, fresh
    cdef vector[Cell] by_start, by_end  # the same cells twice, so that both children are read in order
    cdef vector[int32_t] slots, touched, first_rules
    cdef vector[vector[int32_t]] adjoining  # by source end, the rules with a gap in the target only
    cdef vector[Pair[float, int]] ranking
    cdef vector[Pair[int, int]] links
    cdef int32_t shape[3]  # extra links, gaps, inversions

    cdef inline Cell cell(self, int start, int end) noexcept nogil:
        return self.by_start[start * (self.sources + 1) + end]

    cdef int admit(self, int start, int end) except -1 nogil:
        cdef float features[<int>SPAN_FEATURES]
        cdef Item item
        cdef int k
        self.touched.push_back(start * (self.targets + 1) + end)
        describe_spans(&self.evidence, SpanPair(self.start, self.end, start, end), features)
        item.start, item.end, item.merit, item.best = start, end, 0, -INFINITY
        for k in range(<int>SPAN_FEATURES):
            item.merit += self.weights[k] * features[k]
        for k in range(3):
            item.scores[k], item.counts[k] = -INFINITY, 0
        self.fresh.push_back(item)
        return self.fresh.size() - 1

    cdef inline int derive(self, int start, int end, int kind, float score, float count, int left,
                           int right) except -1 nogil:
        cdef int32_t* slot = &self.slots[start * (self.targets + 1) + end]
        if slot[0] == UNSEEN:
            slot[0] = self.admit(start, end)
        cdef Item* item = &self.fresh[slot[0]]
        item.counts[kind] += count
        if score > item.scores[kind]:
            item.scores[kind], item.left[kind], item.right[kind] = score, left, right
            item.best = max(item.best, score)
        return 0

    cdef int fill_gap(self, int number, Cell fillers) except -1 nogil:
        cdef const Rule* rule = &self.offer.rules[number]
        cdef const Item* inner
        cdef bint beside
        cdef int k
        for k in range(fillers.first, fillers.last):
            inner = &self.items[k]
            beside = inner.end <= rule.target.start or inner.start >= rule.target.end
            if fills_gap(inner, rule.target) or beside and has_gap(rule.source):
                self.derive(
                    min(inner.start, rule.target.start), max(inner.end, rule.target.end), TERMINAL,
                    rule.score + inner.best, inner.counts[0] + inner.counts[1] + inner.counts[2], number, k,
                )
        return 0

    cdef int apply_rules(self) except -1 nogil:
        cdef Cell shorter = self.cell(self.start, self.end - 1)
        cdef const Item* item
        cdef const Rule* rule
        cdef int k, inner
        for k in range(shorter.first, shorter.last):  # the last source word has no link
            item = &self.items[k]
            if item.counts[0]:
                self.derive(item.start, item.end, TERMINAL, item.scores[0], item.counts[0], item.left[0], item.right[0])
        for k in range(self.first_rules[self.start], self.first_rules[self.start + 1]):
            rule = &self.offer.rules[k]
            if rule.source.end == self.end:
                self.derive(rule.target.start, rule.target.end, TERMINAL, rule.score, 1, k, -1)
                for inner in range(rule.source.gap_start, rule.source.gap_end):
                    self.fill_gap(k, self.cell(inner, rule.source.gap_end))
            elif has_gap(rule.target) and not has_gap(rule.source):
                for inner in range(rule.source.end, min(rule.source.end + ADJOINING, self.end)):
                    self.fill_gap(k, self.cell(inner, self.end))
        for k in self.adjoining[self.end]:
            if self.offer.rules[k].source.start > self.start:
                self.fill_gap(k, self.cell(self.start, self.offer.rules[k].source.start))
        return 0

    cdef int join(self) except -1 nogil:
        cdef const Cell* lefts = &self.by_start[self.start * (self.sources + 1)]
        cdef const Cell* rights = &self.by_end[self.end * (self.sources + 1)]
        cdef const Item* items = self.items.data()
        cdef const Item* left
        cdef const Item* right
        cdef int middle, a, b
        cdef float straight, inverted, count
        for middle in range(self.start + 1, self.end):
            if lefts[middle].first == lefts[middle].last:
                continue
            for b in range(rights[middle].first, rights[middle].last):
                right = &items[b]
                straight = max(right.scores[<int>TERMINAL], right.scores[<int>INVERTED])
                inverted = max(right.scores[<int>TERMINAL], right.scores[<int>STRAIGHT]) + self.inversion
                for a in range(lefts[middle].first, lefts[middle].last):
                    left = &items[a]
                    if straight > -INFINITY and left.end <= right.start:
                        count = (left.counts[0] + left.counts[1] + left.counts[2]) * (right.counts[0] + right.counts[2])
                        self.derive(left.start, right.end, STRAIGHT, left.best + straight, count, a, b)
                    elif inverted > -INFINITY and right.end <= left.start:
                        count = (left.counts[0] + left.counts[1] + left.counts[2]) * (right.counts[0] + right.counts[1])
                        self.derive(right.start, left.end, INVERTED, left.best + inverted, count, a, b)
        return 0

    cdef int keep_best(self) except -1 nogil:
        cdef Cell kept = Cell(self.items.size(), 0)
        cdef int k, count = self.fresh.size()
        self.ranking.clear()
        for k in range(count):
            self.ranking.push_back(Pair[float, int](-self.fresh[k].merit, k))
        if count > self.beam:
            sort(self.ranking.begin(), self.ranking.end())
        for k in range(min(count, self.beam)):
            self.items.push_back(self.fresh[self.ranking[k].second])
        for k in self.touched:
            self.slots[k] = UNSEEN
        self.touched.clear()
        self.fresh.clear()
        kept.last = self.items.size()
        self.by_start[self.start * (self.sources + 1) + self.end] = kept
        self.by_end[self.end * (self.sources + 1) + self.start] = kept
        return 0

    cdef int fill(self) except -1 nogil:
        cdef const Rule* rule
        cdef int k, start, end
        self.by_start.assign((self.sources + 1) * (self.sources + 1), Cell(0, 0))
        self.by_end = self.by_start
        self.slots.assign((self.targets + 1) * (self.targets + 1), UNSEEN)
        self.first_rules.assign(self.sources + 1, self.offer.rules.size())
        self.adjoining.resize(self.sources + 1)
        for k in range(self.sources + 1):
            self.adjoining[k].clear()
        for k in range(<int>self.offer.rules.size() - 1, -1, -1):
            rule = &self.offer.rules[k]
            self.first_rules[rule.source.start] = k
            if has_gap(rule.target) and not has_gap(rule.source):
                self.adjoining[rule.source.end].push_back(k)
        for start in range(self.sources - 1, -1, -1):
            self.first_rules[start] = min(self.first_rules[start], self.first_rules[start + 1])
            if self.first_rules[start] == self.first_rules[start + 1]:  # no item starts at a word without links
                continue
            for end in range(start + 1, self.sources + 1):
                self.start, self.end = start, end
                self.apply_rules()
                self.join()
                self.keep_best()
        return 0

    cdef int read_out(self, int number, int barred) except -1 nogil:
        """Collect the links and the shape of an item's best derivation that is not of the `barred` kind."""
        cdef const Item* item = &self.items[number]
        cdef int kind = TERMINAL, other, i, j
        for other in range(STRAIGHT, INVERTED + 1):
            if other != barred and item.scores[other] > item.scores[kind]:
                kind = other
        if kind != TERMINAL:
            self.shape[2] += kind == INVERTED
            self.read_out(item.left[kind], -1)
            return self.read_out(item.right[kind], kind)
        cdef Rule rule = self.offer.rules[item.left[kind]]
        self.shape[0] += word_count(rule.source) * word_count(rule.target) - 1
        self.shape[1] += has_gap(rule.source) + has_gap(rule.target)
        for i in range(rule.source.start, rule.source.end):
            for j in range(rule.target.start, rule.target.end):
                if not (rule.source.gap_start <= i < rule.source.gap_end
                        or rule.target.gap_start <= j < rule.target.gap_end):
                    self.links.push_back(Pair[int, int](i, j))
        return self.read_out(item.right[kind], -1) if item.right[kind] >= 0 else 0

    cdef float read_best(self) except -1 nogil:
        """Any item is an alignment of the whole pair, and so is the empty one, which scores 0."""
        cdef int k, best = -1
        cdef float score = 0
        for k in range(<int>self.items.size()):
            if self.items[k].best > score:
                best, score = k, self.items[k].best
        if best >= 0:
            self.read_out(best, -1)
        sort(self.links.begin(), self.links.end())
        return score

    cdef double count_derivations(self) noexcept nogil:
        cdef double total = 1
        cdef int start, k
        for start in range(self.sources):
            for k in range(self.cell(start, self.sources).first, self.cell(start, self.sources).last):
                total += self.items[k].counts[0] + self.items[k].counts[1] + self.items[k].counts[2]
        return total


def biparse(bitext, candidates, probabilities, model1, grammar, pruner):
    """The best alignment of each pair.

    `candidates` are the soft links that rules may use, with their gain as `forward`. The pruner sees `probabilities`,
    soft links with a probability as `backward`, and Model 1's soft links, which are None if it needs none.
    """
    cdef Chart chart = Chart()
    chart.offer.most_words, chart.offer.gaps = grammar.most_words, grammar.gaps
    chart.offer.extra_link, chart.offer.gap, chart.inversion = grammar.shape_weights
    chart.weights, chart.beam = list(pruner.weights), pruner.beam
    chart.evidence.has_model1 = model1 is not None
    cdef SoftRows offered = soft_rows_of(candidates), likely = soft_rows_of(probabilities)
    cdef SoftRows lexical = soft_rows_of(probabilities if model1 is None else model1)
    cdef const int64_t[::1] sources = bitext.source.lengths, targets = bitext.target.lengths
    cdef Py_ssize_t pair, pairs = len(bitext)
    cdef vector[int32_t] positions, shapes
    cdef vector[int64_t] offsets = vector[int64_t](1)
    cdef vector[char] parsed = vector[char](pairs)
    cdef vector[double] scores = vector[double](pairs), derivations = vector[double](pairs)
    cdef int64_t span_pairs = 0
    cdef int k
    with nogil:
        for pair in range(pairs):
            chart.sources = chart.offer.sources = chart.evidence.sources = sources[pair]
            chart.targets = chart.offer.targets = chart.evidence.targets = targets[pair]
            chart.items.clear()
            chart.links.clear()
            chart.shape[0] = chart.shape[1] = chart.shape[2] = 0
            parsed[pair] = max(sources[pair], targets[pair]) <= LONGEST and propose_rules(
                &chart.offer, offered.links + offered.offsets[pair], offered.offsets[pair + 1] - offered.offsets[pair]
            )
            if parsed[pair]:
                prepare(&chart.evidence, &likely, &lexical, pair)
                chart.fill()
                scores[pair], derivations[pair] = chart.read_best(), chart.count_derivations()
            span_pairs += chart.items.size()
            for k in range(<int>chart.links.size()):
                positions.push_back(chart.links[k].first)
                positions.push_back(chart.links[k].second)
            for k in range(3):
                shapes.push_back(chart.shape[k])
            offsets.push_back(positions.size() // 2)
    return Parsed(
        links_from(positions, offsets),
        array_from(parsed.data(), pairs, bool),
        array_from(scores.data(), 8 * pairs, np.float64),
        array_from(shapes.data(), 12 * pairs, np.int32).reshape(pairs, 3),
        span_pairs,
        array_from(derivations.data(), 8 * pairs, np.float64),
    )


def span_features(int sources, int targets, probabilities, model1, Py_ssize_t pair, const int64_t[:, ::1] spans):
    """The pruner's features for one pair's spans: rows of source start and end, target start and end."""
    cdef Evidence evidence
    evidence.sources, evidence.targets, evidence.has_model1 = sources, targets, True
    cdef SoftRows likely = soft_rows_of(probabilities), lexical = soft_rows_of(model1)
    prepare(&evidence, &likely, &lexical, pair)
    result = np.empty((spans.shape[0], <int>SPAN_FEATURES), np.float32)
    cdef float[:, ::1] features = result
    cdef Py_ssize_t k
    for k in range(spans.shape[0]):
        describe_spans(&evidence, SpanPair(spans[k, 0], spans[k, 1], spans[k, 2], spans[k, 3]), &features[k, 0])
    return result
