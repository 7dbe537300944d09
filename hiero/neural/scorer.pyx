"""The network's verdicts on one sentence, as features of the rules that are laid over it.

The network reads one path through a lattice. Words off that path get no score for their translation.
"""

cimport cython
from libc.math cimport expf, fabsf, log1pf
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.cstring cimport memset
from hiero.core.hashing cimport lowest_bit, pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_slot
from hiero.decode.context cimport ContextScorer, Cover, Place
from hiero.grammar.lattice cimport Lattice
from hiero.grammar.source cimport Rule, gap_symbol
from hiero.neural.choices cimport LENGTHS, MOST_CHOICES, Choice, weigh_choices
from hiero.neural.pairs cimport PHRASE, REACH, SWAP, Layer, Verdict, judge_from
from hiero.neural.vectors cimport WIDTH, dot

import numpy as np

cdef enum:
    WORDS, WHOLE, NEAR, MIDDLE, FAR, VALUES  # in the order of ContextNetwork.names

cdef enum:
    DISTANCES = 3  # NEAR to FAR
    JUDGED = 8  # the symbols of a rule that count; a pair of them is bit 8 * first + second


cdef struct Span:
    float[DISTANCES + 1] swaps  # the log odds that each pair inside swaps, summed by distance; last, weighted
    float whole  # the log probability that it is a phrase


cdef struct Reading:  # what a rule does with the words under it
    uint64_t swaps
    float words


cdef inline float finite(float number) noexcept nogil:
    return number if fabsf(number) < <float>1e6 else 0


cdef inline uint64_t swapped_pairs(const Place* place, const Rule* rule) noexcept nogil:
    """As in examples.pyx, a word goes where its first link does or, with none, where its neighbour does."""
    cdef int32_t[JUDGED] targets, gaps
    cdef int32_t count = min(place.symbols, <int32_t>JUDGED), gap_count = 0, last = 0, i, j
    cdef uint64_t pairs = 0
    for i in range(count):
        targets[i], gaps[gap_count] = INT32_MAX, i
        gap_count += place.covers[i].arc < 0
    for j in range(rule.length if gap_count else 0):
        if rule.target[j] < 0 and gap_symbol(rule.target[j]) < gap_count:
            targets[gaps[gap_symbol(rule.target[j])]] = j
    for j in range(rule.link_count):
        if rule.links[2 * j] < count:
            targets[rule.links[2 * j]] = min(targets[rule.links[2 * j]], <int32_t>rule.links[2 * j + 1])
    for i in range(count - 1, -1, -1):
        last = last if targets[i] == INT32_MAX else targets[i]
    for j in range(count):
        last = targets[j] = last if targets[j] == INT32_MAX else targets[j]
        for i in range(j):
            pairs |= <uint64_t>(last < targets[i]) << JUDGED * i + j
    return pairs


@cython.final
cdef class NetworkScorer(ContextScorer):
    """`network_ids(vocabulary)` gives each word's number among the network's target words, or -1."""

    cdef object network, network_ids
    cdef float[VALUES] weights
    cdef const float[:, ::1] target_vectors, vectors
    cdef const int32_t[:, ::1] target_rows
    cdef list id_arrays
    cdef vector[const int32_t*] ids  # by table
    cdef vector[int32_t] word_of_arc, words_before  # along the path; the second by lattice position
    cdef vector[float] length_scores  # by word and number of links
    cdef vector[Span] spans  # by first word and width
    cdef HashMap link_numbers, reading_numbers
    cdef vector[float] link_scores
    cdef vector[Reading] readings

    def __cinit__(self, network, network_ids, weights):
        self.network, self.network_ids, self.weights = network, network_ids, weights
        self.target_vectors, self.target_rows = network.target_vectors, network.target_rows

    def __dealloc__(self):
        map_free(&self.link_numbers)
        map_free(&self.reading_numbers)

    cdef int begin(self, Lattice lattice, list vocabularies) except -1:
        cdef const int32_t[::1] ids
        self.id_arrays = [self.network_ids(words) for words in vocabularies]
        self.ids.clear()
        for ids in self.id_arrays:
            self.ids.push_back(&ids[0])
        map_free(&self.link_numbers)
        map_free(&self.reading_numbers)
        self.link_scores.clear()
        self.readings.clear()
        known = self.network.source_words.ids_of(lattice.words)
        words = self.choose_path(lattice, known)
        self.vectors, pair_words = self.network.read(lattice.words.decode(words), known[words])
        self.weigh_words(known[words])
        return self.weigh_spans(pair_words)

    cdef list choose_path(self, Lattice lattice, const int32_t[::1] known):
        """The words on the path with the fewest that the network lacks and, of those, the fewest in all."""
        cdef vector[int64_t] costs = vector[int64_t](lattice.last_position, -1)
        cdef vector[int32_t] arrivals = vector[int32_t](lattice.last_position, -1), path
        cdef int32_t arc, position = lattice.last_position - 1
        cdef int64_t cost
        costs[1] = 0
        for _, arc in sorted([(lattice.arcs[arc].start, arc) for arc in range(len(lattice))]):
            cost = costs[lattice.arcs[arc].start] + (1 if known[lattice.arcs[arc].word] >= 0 else 4)
            if costs[lattice.arcs[arc].start] >= 0 and not 0 <= costs[lattice.arcs[arc].end] <= cost:
                costs[lattice.arcs[arc].end], arrivals[lattice.arcs[arc].end] = cost, arc
        while arrivals[position] >= 0:
            path.push_back(arrivals[position])
            position = lattice.arcs[path.back()].start
        self.word_of_arc.assign(lattice.arcs.size(), -1)
        self.words_before.assign(lattice.last_position + 1, 0)
        words = []
        for arc in reversed(list(path)):
            self.word_of_arc[arc], self.words_before[lattice.arcs[arc].start + 1] = len(words), 1
            words.append(lattice.arcs[arc].word)
        for position in range(lattice.last_position):
            self.words_before[position + 1] += self.words_before[position]
        return words

    cdef int weigh_words(self, const int32_t[::1] known) except -1:
        cdef const int64_t[::1] starts = self.network.choice_starts
        cdef const uint8_t[::1] cells = self.network.choices.view(np.uint8)
        cdef float[MOST_CHOICES] chances
        cdef const float* in_context
        cdef float norm
        cdef Py_ssize_t word, length, first
        self.length_scores.resize(known.shape[0] * LENGTHS)
        for word in range(known.shape[0]):
            in_context, norm = &self.vectors[word, 0], 0
            if known[word] >= 0:
                first = starts[known[word]]
                norm = weigh_choices(
                    &self.target_vectors[0, 0], <const Choice*>&cells[0] + first, starts[known[word] + 1] - first,
                    in_context, chances,
                )
            for length in range(LENGTHS):
                self.length_scores[word * LENGTHS + length] = finite(
                    dot(in_context, &self.target_vectors[length, 0], WIDTH) - norm
                )
        return 0

    cdef int weigh_spans(self, const float[:, ::1] words) except -1:
        cdef const float[:, ::1] layer = self.network.pair_layer
        cdef Verdict[REACH] verdicts
        cdef float[DISTANCES] sums
        cdef Py_ssize_t first
        cdef int count, distance, i
        cdef Span* span
        cdef float odds
        self.spans.resize((words.shape[0] + 1) * (REACH + 1))
        with nogil:
            memset(self.spans.data(), 0, self.spans.size() * sizeof(Span))
            for first in range(words.shape[0] - 1, -1, -1):
                count = min(words.shape[0] - first, <Py_ssize_t>REACH)
                judge_from(<const Layer*>&layer[0, 0], &words[first, 0], count, verdicts)
                sums[0] = sums[1] = sums[2] = 0
                for distance in range(1, count):
                    span, odds = self.span(first, first + distance + 1), finite(verdicts[distance].log_odds[PHRASE])
                    span.whole = min(odds, <float>0) - log1pf(expf(-fabsf(odds)))
                    sums[(distance > 1) + (distance > 4)] += finite(verdicts[distance].log_odds[SWAP])
                    for i in range(DISTANCES):
                        span.swaps[i] = sums[i] + self.span(first + 1, first + distance + 1).swaps[i]
                        span.swaps[DISTANCES] += self.weights[NEAR + i] * span.swaps[i]
        return 0

    cdef inline Span* span(self, Py_ssize_t first, Py_ssize_t end) noexcept nogil:
        return &self.spans[first * (REACH + 1) + min(end - first, <Py_ssize_t>REACH)]

    cdef inline const Span* span_at(self, int32_t start, int32_t end) noexcept nogil:
        return self.span(self.words_before[start], self.words_before[end])

    cdef inline float swap_value(self, const Place* place, int pair, int column) noexcept nogil:
        """The sum over each word under one symbol with each under another."""
        cdef Cover left = place.covers[pair // JUDGED], right = place.covers[pair % JUDGED]
        return (
            self.span_at(left.start, right.end).swaps[column] - self.span_at(left.end, right.end).swaps[column]
            - self.span_at(left.start, right.start).swaps[column] + self.span_at(left.end, right.start).swaps[column]
        )

    cdef int read_rule(self, const Place* place, const Rule* rule, Reading* reading) except -1 nogil:
        cdef int32_t[JUDGED] words, lengths
        cdef int32_t count = min(place.symbols, <int32_t>JUDGED), i, symbol, target
        cdef int64_t* known
        reading[0] = Reading(swapped_pairs(place, rule), 0)
        for i in range(count):
            words[i], lengths[i] = -1 if place.covers[i].arc < 0 else self.word_of_arc[place.covers[i].arc], 0
        for i in range(rule.link_count):
            symbol, target = rule.links[2 * i], rule.links[2 * i + 1]
            if symbol >= count or words[symbol] < 0 or target >= rule.length or rule.target[target] < 0:
                continue
            lengths[symbol] += 1
            target = self.ids[place.table][rule.target[target]]
            known = map_slot(&self.link_numbers, pair_key(words[symbol], target))
            if known[0] == ABSENT:
                known[0] = self.link_scores.size()
                self.link_scores.push_back(self.link_score(words[symbol], target))
            reading.words += self.link_scores[known[0]]
        for i in range(count):
            if words[i] >= 0:
                reading.words += self.length_scores[words[i] * LENGTHS + min(lengths[i], <int32_t>LENGTHS - 1)]
        return 0

    cdef float link_score(self, int32_t word, int32_t target) noexcept nogil:
        cdef float score = 0
        cdef int k
        for k in range(2 if target >= 0 else 0):
            if self.target_rows[target, k] >= 0:
                score += dot(&self.vectors[word, 0], &self.target_vectors[self.target_rows[target, k], 0], WIDTH)
        return finite(score)

    cdef int values(self, const Place* place, const Rule* rule, float* values) except -1 nogil:
        cdef Reading reading
        cdef int i
        self.read_rule(place, rule, &reading)
        values[WORDS], values[NEAR], values[MIDDLE], values[FAR] = reading.words, 0, 0, 0
        values[WHOLE] = self.span_at(place.covers[0].start, place.covers[place.symbols - 1].end).whole
        while reading.swaps:
            for i in range(DISTANCES):
                values[NEAR + i] += self.swap_value(place, lowest_bit(reading.swaps), i)
            reading.swaps &= reading.swaps - 1
        return 0

    cdef int scores(self, const Place* place, const Rule* rules, size_t count, float* scores) except -1 nogil:
        cdef int64_t* known = map_slot(&self.reading_numbers, place.key)
        cdef size_t i
        if known[0] == ABSENT:
            known[0] = self.readings.size()
            self.readings.resize(known[0] + count)
            for i in range(count):
                self.read_rule(place, &rules[i], &self.readings[known[0] + i])
        cdef const Reading* readings = self.readings.data() + known[0]
        cdef const Span* whole = self.span_at(place.covers[0].start, place.covers[place.symbols - 1].end)
        cdef float[JUDGED * JUDGED] swap_scores
        cdef uint64_t pairs = 0
        for i in range(count):
            pairs |= readings[i].swaps
        while pairs:
            swap_scores[lowest_bit(pairs)] = self.swap_value(place, lowest_bit(pairs), DISTANCES)
            pairs &= pairs - 1
        for i in range(count):
            scores[i] = self.weights[WORDS] * readings[i].words + self.weights[WHOLE] * whole.whole
            pairs = readings[i].swaps
            while pairs:
                scores[i] += swap_scores[lowest_bit(pairs)]
                pairs &= pairs - 1
        return 0
