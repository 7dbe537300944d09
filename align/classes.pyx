"""Word classes that make a class bigram model likely, by the exchange algorithm (Kneser and Ney 1993)."""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero.core.signals cimport heed_signals

import numpy as np

from hiero.core.ragged import offsets_of

cdef enum:
    TABULATED = 1 << 18


@cython.final
cdef class Exchange:
    """The last word, alone in the last class, is the sentence boundary."""

    cdef const int64_t[:, ::1] starts, neighbours, counts  # row 0 is about the words that follow, row 1 those before
    cdef int32_t[::1] classes
    cdef int64_t[:, ::1] bigrams
    cdef int64_t[::1] sizes
    cdef int64_t[:, ::1] beside  # the word at hand with each class
    cdef int64_t repeats, frequency
    cdef vector[double] table, gains

    cdef inline double entropy_term(self, int64_t count) noexcept nogil:
        return self.table[count] if count < TABULATED else count * log(count)

    cdef inline double growth(self, int64_t count, int64_t added) noexcept nogil:
        return self.entropy_term(count + added) - self.entropy_term(count)

    cdef void take_up(self, int32_t word) noexcept nogil:
        cdef int64_t k
        cdef int side
        self.repeats = self.frequency = 0
        for side in range(2):
            for k in range(self.sizes.shape[0]):
                self.beside[side, k] = 0
            for k in range(self.starts[side, word], self.starts[side, word + 1]):
                if side == 0:
                    self.frequency += self.counts[side, k]
                if self.neighbours[side, k] == word:
                    self.repeats = self.counts[side, k]
                else:
                    self.beside[side, self.classes[self.neighbours[side, k]]] += self.counts[side, k]

    cdef void add(self, int group, int sign) noexcept nogil:
        cdef int other
        for other in range(self.sizes.shape[0]):
            self.bigrams[group, other] += sign * self.beside[0, other]
            self.bigrams[other, group] += sign * self.beside[1, other]
        self.bigrams[group, group] += sign * self.repeats
        self.sizes[group] += sign * self.frequency

    cdef int best_class(self, int best) noexcept nogil:
        cdef int groups = self.sizes.shape[0] - 1, group, other
        cdef double* gains = self.gains.data()
        cdef int64_t within
        for group in range(groups):
            within = self.beside[0, group] + self.beside[1, group] + self.repeats
            gains[group] = self.growth(self.bigrams[group, group], within)
            gains[group] -= 2 * self.growth(self.sizes[group], self.frequency)
        for other in range(groups + 1):
            for group in range(groups if self.beside[0, other] else 0):
                if group != other:
                    gains[group] += self.growth(self.bigrams[group, other], self.beside[0, other])
            for group in range(groups if self.beside[1, other] else 0):
                if group != other:
                    gains[group] += self.growth(self.bigrams[other, group], self.beside[1, other])
        for group in range(groups):
            if gains[group] > gains[best] + 1e-7:
                best = group
        return best


def induce_classes(text, int size, int count, int sweeps=4):
    """A class below `count` for each of `size` words."""
    if count < 1 or not 0 <= text.values.min(initial=0) <= text.values.max(initial=0) < max(size, 1):
        raise ValueError("there must be at least one class, and every word must be below `size`")
    stream = np.insert(text.values.astype(np.int64), text.offsets, size)
    keys, counts = np.unique(stream[:len(stream) - 1] * (size + 1) + stream[1:], return_counts=True)
    firsts, seconds = np.divmod(keys, size + 1)
    by_second = np.argsort(seconds, kind="stable")
    frequencies = np.bincount(stream[1:], minlength=size + 1)
    cdef const int64_t[::1] order = np.argsort(-frequencies[:size], kind="stable").astype(np.int64)
    classes = np.full(size + 1, count, np.int32)
    classes[np.asarray(order)] = np.minimum(np.arange(size), count - 1)
    bigrams = np.zeros((count + 1, count + 1), np.int64)
    np.add.at(bigrams, (classes[firsts], classes[seconds]), counts)

    cdef Exchange state = Exchange()
    state.starts = np.stack([offsets_of(np.bincount(words, minlength=size + 1)) for words in (firsts, seconds)])
    state.neighbours = np.stack((seconds, firsts[by_second]))
    state.counts = np.stack((counts, counts[by_second])).astype(np.int64)
    state.classes, state.bigrams, state.sizes = classes, bigrams, bigrams.sum(1)
    state.beside = np.zeros((2, count + 1), np.int64)
    state.gains.resize(count)
    cdef int k, word, _
    with nogil:
        for k in range(TABULATED):
            state.table.push_back(k * log(k) if k else 0)
        for _ in range(sweeps):
            for k in range(size):
                heed_signals(k, 1 << 12)
                word = order[k]
                state.take_up(word)
                state.add(state.classes[word], -1)
                state.classes[word] = state.best_class(state.classes[word])
                state.add(state.classes[word], 1)
    return classes[:size]
