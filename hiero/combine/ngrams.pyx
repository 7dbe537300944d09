"""The n-grams of one sentence's translations: who holds each, and what a new translation gains by holding them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.buffers cimport Rows, array_from, length_of, row_of, rows_of
from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport HashMap, map_free, map_get, map_slot
from hiero.decode.feature cimport Phrase, Scorer

import numpy as np

cpdef enum:
    ORDER = 4
cdef enum:
    EMPTY = 0  # the n-gram of no words


cdef struct Entry:  # the first, second or later occurrence of an n-gram in a line
    int32_t order
    int32_t word  # the last one
    int32_t prefix  # the first entries of the n-gram without its last word, and without its first
    int32_t suffix
    int32_t first  # the entry of the first occurrence
    int32_t next  # of the next one, or EMPTY


ENTRY = np.dtype([(name, np.int32) for name in ("order", "word", "prefix", "suffix", "first", "next")])


@cython.final
cdef class SentenceNgrams:
    """Each occurrence has an entry of its own, so a line that repeats an n-gram too often gains nothing by it.

    Entry 0 is the empty n-gram. `holders[entry, line]` tells whether the line has the n-gram that many times.
    """

    cdef HashMap trie  # from a prefix and a word
    cdef vector[Entry] found
    cdef readonly object entries, holders

    def __cinit__(self, lines):
        cdef Rows rows = rows_of(lines)
        cdef vector[int32_t] held
        cdef Py_ssize_t line, count = len(lines)
        self.holders = np.zeros((ORDER * len(lines.values) + 1, count), np.uint8)
        cdef unsigned char[:, ::1] holders = self.holders
        cdef int32_t entry
        self.found.push_back(Entry(0, 0, EMPTY, EMPTY, EMPTY, EMPTY))
        for line in range(count):
            self.walk(rows, line, True, &held)
            for entry in held:
                holders[entry, line] = 1
        self.holders = self.holders[:self.found.size()].copy()
        self.entries = array_from(self.found.data(), sizeof(Entry) * self.found.size(), ENTRY)

    def __dealloc__(self):
        map_free(&self.trie)

    cdef inline int32_t find(self, int32_t prefix, int32_t word) noexcept nogil:
        return max(map_get(&self.trie, pair_key(prefix, word)), <int64_t>EMPTY)

    cdef int walk(self, Rows rows, Py_ssize_t line, bint grow, vector[int32_t]* held) except -1 nogil:
        """List the entries that a line holds. With `grow`, add those that are new."""
        cdef int32_t[ORDER + 1] ending  # at the last word, by length
        cdef int32_t i, n, word, prefix, longer, entry, last
        cdef vector[char] used = vector[char](self.found.size() + grow * ORDER * length_of(rows, line))
        held.clear()
        for n in range(ORDER + 1):
            ending[n] = EMPTY
        for i in range(length_of(rows, line)):
            word, prefix = row_of(rows, line)[i], EMPTY
            for n in range(1, ORDER + 1):
                longer = self.find(prefix, word) if n == 1 or prefix else EMPTY
                last = entry = longer
                while used[entry]:
                    last, entry = entry, self.found[entry].next
                if grow and not entry and (n == 1 or prefix):
                    entry = self.found.size()
                    if longer:
                        self.found[last].next = entry
                    else:
                        map_slot(&self.trie, pair_key(prefix, word))[0] = longer = entry
                    self.found.push_back(Entry(n, word, prefix, ending[n - 1], longer, EMPTY))
                if entry:
                    used[entry] = True
                    held.push_back(entry)
                prefix, ending[n] = ending[n], longer
        return 0

    def totals(self, lines, const float[:, ::1] values not None):
        """For each line, the sum of the `values` of the entries that it holds."""
        if <size_t>values.shape[0] != self.found.size():
            raise ValueError("there must be a row of values for each entry")
        result = np.zeros((len(lines), values.shape[1]))
        cdef double[:, ::1] sums = result
        cdef Rows rows = rows_of(lines)
        cdef vector[int32_t] held
        cdef Py_ssize_t line, column
        cdef int32_t entry
        with nogil:
            for line in range(sums.shape[0]):
                self.walk(rows, line, False, &held)
                for entry in held:
                    for column in range(sums.shape[1]):
                        sums[line, column] += values[entry, column]
        return result

    def held_by(self, const int32_t[::1] line not None):
        """The entries that a line holds."""
        cdef vector[int32_t] held
        cdef int64_t[2] offsets = [0, len(line)]
        self.walk(Rows(&line[0], &offsets[0]), 0, False, &held)
        return array_from(held.data(), 4 * held.size(), "i4")


@cython.final
cdef class GainScorer(Scorer):
    """Adds `gains[entry]` for each n-gram of two or more words, by its first entry, as words join from left to right.

    A state is the longest n-gram that ends the phrase and can grow. Every word must be one of `words`.
    """

    cdef SentenceNgrams ngrams
    cdef const float[::1] gains
    cdef object words
    cdef vector[vector[int32_t]] ids

    def __cinit__(self, SentenceNgrams ngrams not None, gains, words):
        if <size_t>len(gains) != ngrams.found.size():
            raise ValueError("there must be a gain for each entry")
        self.ngrams, self.gains, self.words = ngrams, gains, words

    cdef int begin(self, list vocabularies) except -1:
        self.ids = [self.words.ids_of(words).tolist() for words in vocabularies]
        return 0

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        phrase[0] = Phrase(self.ngrams.find(EMPTY, self.ids[table][word]), 0)
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef const Entry* entries = self.ngrams.found.data()
        cdef int32_t context = phrase.state, entry = EMPTY
        while context and not entry:
            entry, context = self.ngrams.find(context, entries[following].word), entries[context].suffix
        phrase.state = following if not entry else entries[entry].suffix if entries[entry].order == ORDER else entry
        while entries[entry].order > 1:
            phrase.score += self.gains[entry]
            entry = entries[entry].suffix
        return 0
