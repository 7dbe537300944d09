"""A stateful feature that forbids every phrase which is not a part of a given text.

A phrase's state is its length and the first place where the text has it, so equal phrases have equal states.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport UINT64_MAX, int32_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.cstring cimport memcmp
from hiero.corpus.vocabulary cimport Vocabulary
from hiero.decode.feature cimport Phrase, Scorer

from hiero.core.errors import HieroError

cdef enum:
    FOREIGN = -1
    IGNORED = -2

cdef uint64_t FORBIDDEN = UINT64_MAX


class TooHardError(HieroError):
    """The search used up the effort that it was allowed."""


cdef inline uint64_t part(size_t start, size_t length) noexcept nogil:
    return <uint64_t>start << 32 | length


@cython.final
cdef class PartScorer(Scorer):
    """The `ignored` words may stand anywhere, and are no part of a phrase. Search stops after `effort` joins.

    Each word of `stand_ins` counts as the word of the text that it maps to.
    """

    cdef uint64_t effort  # what is left of it
    cdef dict firsts  # each word's first place in the text, which also serves as its id
    cdef vector[int32_t] text
    cdef vector[int32_t] next_alike  # for each place, the next with the same word, or else the text's length
    cdef vector[vector[int32_t]] ids  # by table and word

    def __cinit__(self, text, ignored, stand_ins, uint64_t effort):
        self.firsts, self.effort = {}, effort
        self.next_alike.resize(len(text))
        for place in reversed(range(len(text))):
            self.next_alike[place] = self.firsts.get(text[place], len(text))
            self.firsts[text[place]] = place
        self.text = [self.firsts[word] for word in text]
        self.firsts.update({word: self.firsts[other] for word, other in stand_ins.items() if other in self.firsts})
        self.firsts.update(dict.fromkeys(ignored, IGNORED))

    cdef int begin(self, list vocabularies) except -1:
        cdef Vocabulary words
        cdef int32_t known
        self.ids.resize(len(vocabularies))
        for table, words in enumerate(vocabularies):
            self.ids[table].assign(words.size(), FOREIGN)
            for word, first in self.firsts.items():
                known = words.find(word)
                if known >= 0:
                    self.ids[table][known] = first
        return 0

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        cdef int32_t first = self.ids[table][word]
        if first == FOREIGN:
            phrase[0] = Phrase(FORBIDDEN, -INFINITY)
        else:
            phrase[0] = Phrase(0 if first == IGNORED else part(first, 1), 0)
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef size_t length = <uint32_t>phrase.state, more = <uint32_t>following, start = phrase.state >> 32
        cdef const int32_t* text = self.text.data()
        cdef size_t first = start, second = following >> 32
        if self.effort == 0:
            with gil:
                raise TooHardError("An exact search for this translation would take too long. Try a shorter sentence.")
        self.effort -= 1
        while start + length + more <= self.text.size():  # never, if either phrase is forbidden
            if (
                text[start + length] == text[second]
                and not memcmp(text + start + length, text + second, 4 * more)
                and not memcmp(text + start, text + first, 4 * length)
            ):
                phrase.state = part(start, length + more)
                return 0
            start = self.next_alike[start]
        phrase[0] = Phrase(FORBIDDEN, -INFINITY)
        return 0
