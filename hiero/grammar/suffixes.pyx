"""Suffix arrays over the words from `run_together`, sorted only as deep as the longest phrase that is looked up."""

cimport cython
from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint32_t, uint8_t

from hiero.core.hashing cimport prefetch
from hiero.grammar.aligned cimport MAX_SPAN, holds

import numpy as np

cdef enum:
    AHEAD = 24  # how many suffixes early their words are fetched


def word_starts(words, word_count):
    """The first suffix that starts with a boundary, with word 0, with word 1...; then the number of suffixes."""
    counts = np.bincount(words + 1, minlength=word_count + 1)
    return np.concatenate(([0], np.cumsum(counts))).astype(np.int64)


def sorted_suffixes(words, int depth):
    """Yield the positions sorted by their first word, by their first two words... Each array is soon overwritten."""
    cdef const int32_t[::1] text = words
    cdef const uint32_t[::1] old
    cdef uint32_t[::1] new
    cdef int64_t[::1] free
    cdef int64_t i, position, size = text.shape[0]
    starts = word_starts(words, 0)
    order, spare = np.arange(size, dtype=np.uint32), np.empty(size, np.uint32)
    for _ in range(depth):
        old, new, free = order, spare, starts.copy()
        # Stepping each suffix back by a word, and dealing them out by that word, sorts them one word deeper.
        with nogil:
            for i in range(size):
                prefetch(&text[old[min(i + AHEAD, size - 1)]])
                position = (old[i] or size) - 1
                new[free[text[position] + 1]] = position
                free[text[position] + 1] += 1
        order, spare = spare, order
        yield order


def count_ngrams(words, frequencies):
    """Set `frequencies[position, n - 1]` for the n words from each position."""
    cdef const int32_t[::1] text = words
    cdef uint8_t[:, :] steps = frequencies
    cdef const uint32_t[::1] order
    cdef int64_t first, end, i, size = text.shape[0]
    cdef int length
    cdef uint8_t step
    if steps.shape[0] != size:
        raise ValueError("there must be a row for each word")
    for length, order in enumerate(sorted_suffixes(words, steps.shape[1]), 1):
        first = 0
        with nogil:
            for end in range(1, size + 1):
                prefetch(&text[order[min(end + AHEAD, size - 1)]])
                if end < size and same_words(&text[0], size, order[first], order[end], length):
                    continue
                if end - first > 1:
                    step = <uint8_t>(FREQUENCY_STEPS * log(end - first) + 0.5)
                    for i in range(first, end):
                        prefetch(&steps[order[min(i + AHEAD, size - 1)], 0])
                        steps[order[i], length - 1] = step
                first = end


cdef inline bint same_words(const int32_t* text, int64_t size, int64_t one, int64_t other, int length) noexcept nogil:
    cdef int i
    if max(one, other) + length > size:
        return False
    for i in range(length):
        if text[one + i] != text[other + i]:
            return False
    return True


@cython.final
cdef class SuffixArray:
    """The arrays may come from a damaged file, so a position in `suffixes` must pass `holds` before it is used."""

    def __cinit__(self, words not None, suffixes not None, starts not None):
        self.words, self.suffixes, self.starts = words, suffixes, starts
        if len(suffixes) != len(words) or len(starts) < 2 or starts[0] or starts.max() > len(words):
            raise ValueError("the arrays do not belong together")
        if (starts[1:] < starts[:len(starts) - 1]).any():
            raise ValueError("the words are out of order")

    def positions(self, words):
        """Where these word ids stand in a row. There must be no more of them than the depth of sorting."""
        cdef Phrase phrase = Phrase(0, 0, 0)
        for word in words:
            phrase = self.extended(phrase, word)
        return np.sort(self.suffixes.base[phrase.first:phrase.first + phrase.count])

    cdef Phrase extended(self, Phrase phrase, int32_t word) noexcept nogil:
        """The phrase with one more word. The empty phrase has length 0."""
        if not 0 <= word < self.starts.shape[0] - 2 or phrase.length >= MAX_SPAN:
            return Phrase(0, 0, phrase.length + 1)
        if phrase.length == 0:
            return Phrase(self.starts[word + 1], self.starts[word + 2] - self.starts[word + 1], 1)
        cdef uint32_t first = self.first_above(phrase, word - 1)
        phrase = Phrase(first, phrase.first + phrase.count - first, phrase.length)
        return Phrase(first, self.first_above(phrase, word) - first, phrase.length + 1)

    cdef uint32_t first_above(self, Phrase phrase, int32_t word) noexcept nogil:
        """The first of the phrase's suffixes that goes on with a higher word."""
        cdef uint32_t half
        cdef int64_t position
        while phrase.count:
            half = phrase.count // 2
            position = self.suffixes[phrase.first + half]
            if holds(self.words.shape[0], position) and self.words[position + phrase.length] > word:
                phrase.count = half
            else:
                phrase.first += half + 1
                phrase.count -= half + 1
        return phrase.first
