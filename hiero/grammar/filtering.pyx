"""Which source sides fit some sentence of a given input, with gaps of any length."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from hiero.core.hashing cimport lowest_bit
from hiero.grammar.aligned cimport BOUNDARY, AlignedCorpus, low_bits
from hiero.grammar.extractor cimport Side, run_length
from hiero.grammar.suffixes cimport Phrase, SuffixArray

import numpy as np

from hiero.core.ragged import Ragged
from hiero.grammar.aligned import run_together
from hiero.grammar.suffixes import sorted_suffixes, word_starts


cdef bint lies_along(const int32_t* symbols, int count, const int32_t* words, int step) noexcept nogil:
    """Whether symbols that start with a gap fit the rest of a sentence. Both are read in the direction of `step`.

    Putting each run of words as near as it will go never spoils a fit.
    """
    cdef int i, length
    while count > 0:
        if words[0] == BOUNDARY:
            return False
        symbols, count, words = symbols + step, count - 1, words + step
        length = 0
        while length < count and symbols[length * step] >= 0:
            length += 1
        i = 0
        while i < length:
            if words[i * step] == symbols[i * step]:
                i += 1
            elif words[i * step] == BOUNDARY:
                return False
            else:
                i, words = 0, words + step
        symbols, count, words = symbols + length * step, count - length, words + length * step
    return True


@cython.final
cdef class InputFilter:
    def __cinit__(self, AlignedCorpus corpus not None, sentences, int word_count):
        """`sentences` have the ids of the corpus's `word_count` source words, and -1 for any other word."""
        cdef int64_t position
        cdef Phrase phrase
        known = Ragged(np.where(sentences.values < 0, word_count, sentences.values), sentences.offsets)
        words = run_together(known, word_count + 1)
        *_, suffixes = sorted_suffixes(words, corpus.max_symbols)
        self.text = SuffixArray(words, suffixes, word_starts(words, word_count + 1))
        self.longest.resize(corpus.source_size)
        with nogil:
            for position in range(corpus.source_size):
                phrase = self.text.extended(Phrase(0, 0, 0), corpus.words[position])
                while phrase.count:
                    self.longest[position] = phrase.length
                    if phrase.length == corpus.max_symbols:
                        break
                    phrase = self.text.extended(phrase, corpus.words[position + phrase.length])

    cdef bint has_chunks(self, Side side) noexcept nogil:
        """A quick first test: whether the input has each run of words, anywhere."""
        cdef int start, length
        while side.words:
            start = lowest_bit(side.words)
            length = run_length(side.words, start)
            if self.longest[side.start + start] < length:
                return False
            side.words &= ~low_bits(start + length)
        return True

    cdef bint fits(self, const int32_t* symbols, int count) noexcept nogil:
        """The symbols hold a word, and no two gaps in a row."""
        cdef Phrase rarest = Phrase(0, 0xFFFFFFFFU, 0), phrase = Phrase(0, 0, 0)
        cdef int i, end = 0
        cdef uint32_t suffix
        cdef const int32_t* words
        for i in range(count):
            phrase = self.text.extended(phrase, symbols[i]) if symbols[i] >= 0 else Phrase(0, 0, 0)
            if symbols[i] >= 0 and (i + 1 == count or symbols[i + 1] < 0) and phrase.count < rarest.count:
                rarest, end = phrase, i + 1
        cdef int start = end - rarest.length
        for suffix in range(rarest.first, rarest.first + rarest.count):
            words = &self.text.words[self.text.suffixes[suffix]]
            if lies_along(symbols + start - 1, start, words - 1, -1):
                if lies_along(symbols + end, count - end, words + rarest.length, 1):
                    return True
        return False
