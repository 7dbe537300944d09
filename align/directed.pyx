"""The E-step of IBM Models 1 to 5 and the HMM, in one direction: each target word chooses a source word.

Every source sentence starts with the empty word.
"""

cimport cython
from libc.math cimport log, logf
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from align.distortion cimport LONGEST, Distortion
from align.fertility cimport FERTILITIES, Search, count_alignment, search_and_count
from align.hmm cimport Chain, Jumps, Trellis, forward_backward, jump_origin, jumps_of, total_of
from align.softlinks cimport SoftLink, soft_links_from
from align.table cimport PairTable
from hiero.core.buffers cimport Rows, array_from, floats, integers, length_of, row_of, rows_of

from collections import namedtuple

import numpy as np

LONGEST_PAIR = LONGEST
MOST_FERTILITIES = FERTILITIES

Expected = namedtuple("Expected", "soft chosen log_likelihoods jumps distortions fertility_cells fertility_counts")


@cython.final
cdef class Direction:
    cdef PairTable table
    cdef const float* inverse_totals
    cdef const float* positions  # Model 2's a(i | j, l), or NULL
    cdef const float* log_fertilities
    cdef const int32_t* source_classes
    cdef const int32_t* target_classes
    cdef float smoothing, null_rate, beam
    cdef Jumps jumps
    cdef Trellis trellis
    cdef Search search
    cdef const int32_t* source
    cdef const int32_t* target
    cdef int width, words  # the source sentence's length with the empty word, and the target's
    cdef vector[float] translations, posteriors, emissions, nulls, column, paths, fertility_counts
    cdef vector[int32_t] chosen, contexts, no_contexts, fertility_cells

    cdef int translate(self) except -1 nogil:
        """Fill `translations` with t(target word | source word), by target position and then source position."""
        cdef int i, j
        self.translations.resize(self.words * self.width)
        self.column.resize(self.words)
        for i in range(self.width):
            self.table.look_up(self.source[i], self.target, self.words, self.column.data())
            for j in range(self.words):
                self.translations[j * self.width + i] = (
                    (self.column[j] + self.smoothing) * self.inverse_totals[self.source[i]]
                )
        return 0

    cdef double choose_independently(self) except? -1 nogil:
        """Models 1 and 2: both the posteriors and the best alignment."""
        cdef bint placed = self.positions != NULL and self.width - 1 <= LONGEST and self.words <= LONGEST
        cdef double likelihood = 0
        cdef const float* prior
        cdef float* row
        cdef float total
        cdef int i, j, best
        self.posteriors = self.translations
        for j in range(self.words):
            row, best = self.posteriors.data() + j * self.width, 0
            if placed:
                prior = self.positions + ((self.width - 2) * LONGEST + j) * (LONGEST + 1)
                for i in range(self.width):
                    row[i] *= prior[i]
            total = total_of(row, self.width)
            likelihood += logf(total if placed else total / self.width)
            for i in range(self.width):
                row[i] /= total
            for i in range(self.width):  # of equals, the nearest to the diagonal
                if row[i] > row[best] or row[i] == row[best] and (i + best) * self.words < 2 * (j + 1) * self.width:
                    best = i
            self.chosen[j] = best
        return likelihood

    cdef int fill_chain(self, Chain* chain) except -1 nogil:
        cdef int positions = self.width - 1, i, j
        self.emissions.resize(self.words * positions)
        self.nulls.resize(self.words)
        self.contexts.resize(self.width)
        self.no_contexts.resize(self.words + 1)
        for i in range(self.width):
            self.contexts[i] = self.source_classes[self.source[i]]
        for j in range(self.words):
            self.nulls[j] = self.null_rate * self.translations[j * self.width]
            for i in range(positions):
                self.emissions[j * positions + i] = (1 - self.null_rate) * self.translations[j * self.width + i + 1]
        chain[0] = Chain(
            self.words, positions, self.emissions.data(), self.nulls.data(), self.contexts.data(),
            self.no_contexts.data(),
        )
        return 0

    cdef double sum_paths(self) except? -1 nogil:
        """The HMM's posteriors."""
        cdef Chain chain
        self.fill_chain(&chain)
        forward_backward(&self.trellis, &self.jumps, &chain, self.beam)
        cdef double likelihood = log(self.trellis.ending)
        cdef int j
        self.posteriors.resize(self.words * self.width)
        for j in range(self.words):
            likelihood -= logf(self.trellis.scales[j])
            self.posteriors[j * self.width] = self.nulls[j]
            memcpy(&self.posteriors[j * self.width + 1], &self.emissions[j * chain.positions], 4 * chain.positions)
        return likelihood

    cdef inline float leaving(self, const Chain* chain, int word, int origin, Py_ssize_t row) noexcept nogil:
        cdef float allowed = self.jumps.totals[row + chain.positions] - self.jumps.totals[row]
        return self.paths[word * self.width + origin] / allowed

    cdef int score_paths(self, const Chain* chain) except -1 nogil:
        """Row j of `paths` is, to scale, the probability of the best path to each position before word j chooses."""
        cdef int i, j, origin, positions = chain.positions
        cdef Py_ssize_t row
        cdef float leaving, top
        cdef const float* weights
        cdef float* before
        cdef float* after
        self.paths.assign((self.words + 1) * self.width, 0)
        self.paths[0] = 1
        for j in range(self.words):
            before, after = &self.paths[j * self.width], &self.paths[(j + 1) * self.width]
            for origin in range(self.width):
                if before[origin] > self.beam / 10:
                    row = jump_origin(&self.jumps, chain, j, origin)
                    leaving, weights = self.leaving(chain, j, origin, row), self.jumps.weights + row
                    for i in range(1, positions + 1):
                        after[i] = max(after[i], leaving * weights[i])
            top = after[0] = before[0] * self.nulls[j]
            for i in range(1, positions + 1):
                after[i] = max(after[i] * chain.emissions[j * positions + i - 1], before[i] * self.nulls[j])
                top = max(top, after[i])
            for i in range(positions + 1):
                after[i] /= top
        return 0

    cdef int find_best_path(self) except -1 nogil:
        """The HMM's best alignment. Working out each step again on the way back is faster than keeping them all."""
        cdef Chain chain
        self.fill_chain(&chain)
        self.score_paths(&chain)
        cdef int i, j, position = 0
        cdef Py_ssize_t row
        cdef float path, top = 0
        for i in range(self.width):
            row = jump_origin(&self.jumps, &chain, self.words, i)
            path = self.paths[self.words * self.width + i] * self.jumps.weights[row + self.width]
            if path > top:
                top, position = path, i
        cdef int reached
        for j in range(self.words - 1, -1, -1):
            self.chosen[j], reached, top = 0, position, self.paths[j * self.width + position] * self.nulls[j]
            for i in range(self.width if reached else 0):
                row = jump_origin(&self.jumps, &chain, j, i)
                path = self.leaving(&chain, j, i, row) * self.jumps.weights[row + reached]
                path *= chain.emissions[j * chain.positions + reached - 1]
                if path > top:
                    self.chosen[j], position, top = reached, i, path
        return 0

    cdef int start_search(self) except -1 nogil:
        cdef Search* search = &self.search
        cdef int i, j
        search.pair.sources, search.pair.targets = self.width - 1, self.words
        for i in range(self.width):
            search.pair.source_classes[i], search.pair.fertilities[i] = self.source_classes[self.source[i]], 0
            search.log_fertilities[i] = self.log_fertilities + <Py_ssize_t>self.source[i] * FERTILITIES
        for j in range(self.words):
            search.pair.target_classes[j + 1] = self.target_classes[self.target[j]]
            search.pair.chosen[j + 1] = self.chosen[j]
            search.pair.fertilities[self.chosen[j]] += 1
        search.posteriors.assign(self.words * self.width, 0)
        memset(search.fertility_counts, 0, self.width * FERTILITIES * sizeof(float))
        return 0

    cdef double run_search(self) except? -1 nogil:
        cdef int k
        self.search.logs.resize(self.translations.size())
        for k in range(self.words * self.width):
            self.search.logs[k] = logf(self.translations[k])
        cdef double likelihood = search_and_count(&self.search)
        self.posteriors.swap(self.search.posteriors)
        for k in range(self.words):
            self.chosen[k] = self.search.pair.chosen[k + 1]
        return likelihood

    cdef double expect(self, bint best) except? -1 nogil:
        """Fill `posteriors` and, if asked, `chosen`. Pairs too long for fertility get the simpler model's."""
        cdef bint fits = self.width - 1 <= LONGEST and self.words <= LONGEST
        cdef bint searching = fits and self.search.scoring.model, counting = fits and self.search.counting.model
        cdef double likelihood = 0
        cdef int i, k
        self.translate()
        if self.jumps.weights == NULL:
            likelihood = self.choose_independently()
        else:
            if not searching:
                likelihood = self.sum_paths()
            if best or searching or counting:
                self.find_best_path()
        if searching or counting:
            self.start_search()
        if searching:
            likelihood = self.run_search()
        elif counting:
            count_alignment(&self.search, 1)
        for i in range(1, self.width if counting else 0):
            for k in range(FERTILITIES):
                if self.search.fertility_counts[i][k] > 0:
                    self.fertility_cells.push_back(self.source[i] * FERTILITIES + k)
                    self.fertility_counts.push_back(self.search.fertility_counts[i][k])
        return likelihood


def expect(bitext, model, tables, int counted, distortion_counts, *, bint best, float least, float beam, double margin):
    """One pass over a shard. Fertilities are counted, and distortions into the given array, for Model `counted`.

    Soft links above `least` are kept. `beam` bounds the HMM's search and `margin` the climb's.
    """
    cdef Direction step = Direction()
    step.table, step.inverse_totals, step.smoothing = model.table, floats(tables.inverse_totals), tables.smoothing
    step.source_classes, step.target_classes = integers(model.source_classes), integers(model.target_classes)
    step.null_rate, step.beam = tables.hmm_null_rate, beam
    step.search.null_rate, step.search.margin = tables.fertility_null_rate, margin
    jump_counts = None
    if tables.jumps is not None:
        jump_counts = tables.jumps.empty_counts()
        step.jumps = jumps_of(tables.jumps, jump_counts)
    elif model.positions is not None:
        step.positions = floats(model.positions.ravel())
    if model.distortion_model:
        step.log_fertilities = floats(tables.log_fertilities)
        step.search.scoring = Distortion(
            model.distortion_model, model.classes, floats(tables.log_distortions), floats(tables.distortion_totals)
        )
    if counted:
        step.search.counting = Distortion(counted, model.classes, NULL, NULL)
        step.search.distortion_counts = floats(distortion_counts)

    cdef Rows sources = rows_of(bitext.source), targets = rows_of(bitext.target)
    cdef Py_ssize_t pair, pairs = len(bitext)
    cdef vector[SoftLink] links
    cdef vector[int64_t] offsets = vector[int64_t](1)
    cdef vector[int32_t] chosen
    cdef vector[double] likelihoods = vector[double](pairs)
    cdef int i, j
    with nogil:
        for pair in range(pairs):
            step.source, step.width = row_of(sources, pair), length_of(sources, pair)
            step.target, step.words = row_of(targets, pair), length_of(targets, pair)
            step.chosen.assign(step.words, 0)
            if step.width > 1 and step.words:
                likelihoods[pair] = step.expect(best)
                for j in range(step.words):
                    for i in range(step.width):
                        if step.posteriors[j * step.width + i] > least:
                            links.push_back(SoftLink(i, j, step.posteriors[j * step.width + i], 1))
            for j in range(step.words):
                chosen.push_back(step.chosen[j])
            offsets.push_back(links.size())
    return Expected(
        soft_links_from(links, offsets),
        array_from(chosen.data(), 4 * chosen.size(), np.int32),
        array_from(likelihoods.data(), 8 * likelihoods.size(), np.float64),
        jump_counts,
        distortion_counts,
        array_from(step.fertility_cells.data(), 4 * step.fertility_cells.size(), np.int32),
        array_from(step.fertility_counts.data(), 4 * step.fertility_counts.size(), np.float32),
    )
