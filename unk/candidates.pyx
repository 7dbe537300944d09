"""Scoring the candidate words of a token list, and choosing the best ones that do not overlap.

A candidate is a run of tokens, a part of one, or a few characters that cross a token's edge. A segmentation's score
is the sum of the weights of its words' and its cuts' features, so a candidate's own score is what it gains over the
tokens that it replaces. Features are hashed, and are computed here alone, for training and for use.
"""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from hiero.core.hashing cimport combine

import numpy as np

cdef enum:
    FEATURE_BITS = 20
    MOST_FEATURES = 40
    LONGEST_FREE = 4  # characters in a candidate that crosses a token's edge
    LONGEST_RUN = 8  # characters in any other
    MOST_TOKENS = 4
    COMMON = 5  # four sightings, in half bits
    # The columns of the lexicon. All but the tag are logarithms, in half bits.
    COLUMNS = 7
    COUNT = 0
    LEFT_VARIETY = 1
    RIGHT_VARIETY = 2
    FREQUENCY = 3
    TAG = 4
    SUFFIX_OF = 5  # how many dictionary words are another one and this character
    PREFIX_OF = 6
    # Only one character is an affix, so a longer string uses those two columns otherwise.
    CLOSES = 5  # sightings before a sign, a digit or a particle
    OPENS = 6  # and after one
    BUCKET_BITS = 17

FEATURE_COUNT = 1 << FEATURE_BITS

cdef uint8_t UNLISTED[COLUMNS]


cdef inline bint is_han(uint32_t code) noexcept nogil:
    return 0x3400 <= code <= 0x9FFF or 0xF900 <= code <= 0xFAFF or 0x20000 <= code <= 0x323AF


cdef inline uint32_t symbol_of(uint32_t code) noexcept nogil:
    """All digits are one symbol, and all Latin letters another."""
    if 48 <= code <= 57:
        return 48
    return 65 if 65 <= code <= 90 or 97 <= code <= 122 else code


cdef inline bint is_in_number(uint32_t symbol) noexcept nogil:
    return symbol == ord("0") or symbol == ord(".") or symbol == ord(",")


cdef struct Features:
    int count
    int32_t ids[MOST_FEATURES]


cdef inline void add(Features* features, uint64_t kind, uint64_t first, uint64_t second=0) noexcept nogil:
    """One more feature. Its place in the list tells the templates apart."""
    cdef uint64_t key = combine(combine(combine(features.count + 1, kind), first), second)
    features.ids[features.count] = key >> (64 - FEATURE_BITS)
    features.count += 1


def span_keys(str text not None, int length):
    """The lexicon key of each span of `length` Han characters, or 0 where another character is in the way."""
    cdef vector[uint32_t] codes = [ord(character) for character in text]
    result = np.zeros(codes.size(), np.uint64)
    cdef uint64_t[::1] keys = result
    cdef Py_ssize_t start, place, size = codes.size()
    cdef uint64_t key
    for start in range(size - length + 1 if length > 0 else 0):
        key = 1
        for place in range(start, start + length):
            if not is_han(codes[place]):
                break
            key = combine(key, codes[place])
        else:
            keys[start] = key
    return result


def word_keys(list words not None):
    result = np.empty(len(words), np.uint64)
    cdef uint64_t[::1] keys = result
    cdef Py_ssize_t number
    cdef Py_UCS4 character
    for number in range(len(words)):
        keys[number] = 1
        for character in <str?>words[number]:
            keys[number] = combine(keys[number], character)
    return result


@cython.final
cdef class Scorer:
    """`keys` are sorted, and `rows` has the lexicon's columns for each.

    `mixed` is for a model of segmented text: it has more features, and without it only Han text is changed. With
    `cautious`, text is changed only where a token is rare in the raw text.
    """

    cdef const uint64_t[::1] keys
    cdef const uint8_t[::1] rows
    cdef const float[::1] weights
    cdef bint mixed, cautious
    cdef vector[uint32_t] buckets  # where the keys with the same top bits start

    def __cinit__(
        self, const uint64_t[::1] keys not None, const uint8_t[::1] rows not None, const float[::1] weights not None,
        bint mixed, bint cautious=False
    ):
        if not keys.shape[0] or rows.shape[0] != COLUMNS * keys.shape[0] or weights.shape[0] != FEATURE_COUNT:
            raise ValueError("the tables have the wrong sizes")
        self.keys, self.rows, self.weights, self.mixed, self.cautious = keys, rows, weights, mixed, cautious
        self.buckets.resize((1 << BUCKET_BITS) + 1)
        cdef Py_ssize_t place
        for place in range(keys.shape[0]):
            self.buckets[(keys[place] >> (64 - BUCKET_BITS)) + 1] += 1
        for place in range(1 << BUCKET_BITS):
            self.buckets[place + 1] += self.buckets[place]

    cdef const uint8_t* row_of(self, uint64_t key) noexcept nogil:
        cdef const uint64_t* first = &self.keys[0]
        cdef const uint32_t* bucket = &self.buckets[key >> (64 - BUCKET_BITS)]
        cdef Py_ssize_t place = lower_bound(first + bucket[0], first + bucket[1], key) - first
        return &self.rows[COLUMNS * place] if place < self.keys.shape[0] and first[place] == key else UNLISTED

    cdef double total(self, const Features* features) noexcept nogil:
        cdef double score = 0
        cdef int place
        for place in range(features.count):
            score += self.weights[features.ids[place]]
        return score


@cython.final
cdef class Line:
    """The characters of a token list. No space stands between them."""

    cdef Scorer scorer
    cdef str text
    cdef int size
    cdef vector[uint32_t] symbols
    cdef vector[int32_t] token_of  # for each character, and for the end
    cdef vector[int32_t] starts  # of each token, and the end
    cdef vector[uint64_t] keys  # of each span up to LONGEST_RUN long
    cdef vector[const uint8_t*] rows

    def __cinit__(self, Scorer scorer not None, list tokens not None):
        cdef Py_UCS4 character
        self.scorer, self.text = scorer, "".join(tokens)
        if len(self.text) >> 27:
            raise ValueError("the line is too long")
        for token in tokens:
            if token:
                self.starts.push_back(self.symbols.size())
            for character in <str>token:
                self.symbols.push_back(symbol_of(character))
                self.token_of.push_back(self.starts.size() - 1)
        self.size = self.symbols.size()
        self.token_of.push_back(self.starts.size())
        self.starts.push_back(self.size)
        self.keys.resize(self.size * LONGEST_RUN)
        self.rows.resize(self.size * LONGEST_RUN, UNLISTED)
        self.look_up_spans()

    cdef void look_up_spans(self) noexcept nogil:
        cdef int start, length
        cdef uint64_t key
        cdef bint han
        for start in range(self.size):
            key, han = 1, True
            for length in range(min(<int>LONGEST_RUN, self.size - start)):
                key = combine(key, self.symbols[start + length])
                han = han and is_han(self.symbols[start + length])
                self.keys[start * LONGEST_RUN + length] = key
                if han and (length < LONGEST_FREE or self.is_edge(start + length + 1)):
                    self.rows[start * LONGEST_RUN + length] = self.scorer.row_of(key)

    cdef inline bint is_edge(self, int place) noexcept nogil:
        return self.starts[self.token_of[place]] == place

    cdef inline uint64_t key(self, int start, int end) noexcept nogil:
        if start < 0 or end > self.size or end <= start:
            return 0
        return self.keys[start * LONGEST_RUN + min(end - start, <int>LONGEST_RUN) - 1]

    cdef inline const uint8_t* row(self, int start, int end) noexcept nogil:
        if start < 0 or end > self.size or not 0 < end - start <= LONGEST_RUN:
            return UNLISTED
        return self.rows[start * LONGEST_RUN + end - start - 1]

    cdef inline int tag(self, int start, int end) noexcept nogil:
        """The dictionary's tag or, for text that is not Han, the first symbol."""
        if 0 <= start < end <= self.size and not is_han(self.symbols[start]):
            return 256 + self.symbols[start]
        return self.row(start, end)[TAG]

    cdef void word_features(self, int start, int end, Features* out) noexcept nogil:
        cdef const uint8_t* row = self.row(start, end)
        cdef int joins = min(self.token_of[end - 1] - self.token_of[start], 3), length = min(end - start, 6)
        cdef int listed = row[TAG] != 0, count = row[COUNT]
        cdef uint64_t kind = length + 8 * (joins + 4 * (self.is_edge(start) + 2 * self.is_edge(end) + 4 * listed))
        cdef int head = self.tag(start, end - 1), tail = self.tag(start + 1, end)
        cdef int first = self.tag(start, start + 1), last = self.tag(end - 1, end)
        cdef int inner = min(self.starts[self.token_of[start] + 1], end)
        out.count = 0
        add(out, kind, 0)
        add(out, kind, self.tag(start, end))
        add(out, kind, row[FREQUENCY] // 4)
        add(out, kind, head, last)
        add(out, kind, first, tail)
        add(out, kind, self.tag(start, inner), self.tag(max(self.starts[self.token_of[end - 1]], start), end))
        add(out, kind, self.key(start, start + 1))
        add(out, kind, self.key(end - 1, end))
        add(out, length, self.key(start, start + 1), tail != 0)
        add(out, length, self.key(end - 1, end), head != 0)
        add(out, length, self.tag(start, end))
        add(out, length, head, last)
        add(out, length, self.key(start, end))
        add(out, length, self.row(end - 1, end)[SUFFIX_OF] // 2, head != 0)
        add(out, length, self.row(start, start + 1)[PREFIX_OF] // 2, tail != 0)
        add(out, length, self.row(end - 1, end)[SUFFIX_OF] // 3, self.row(end - 1, end)[FREQUENCY] // 3)
        add(out, self.is_edge(start) + self.is_edge(end), joins, listed)
        add(out, kind, count // 3)
        add(out, kind, min(row[LEFT_VARIETY], row[RIGHT_VARIETY]) // 2)
        add(out, length, row[LEFT_VARIETY] // 2, count // 4)
        add(out, length, row[RIGHT_VARIETY] // 2, count // 4)
        # How strongly the parts stick together: the share of their sightings that are in this word.
        add(out, kind, min(self.row(start, end - 1)[COUNT] - count, 16) // 2, count > 0)
        add(out, kind, min(self.row(start + 1, end)[COUNT] - count, 16) // 2, count > 0)
        if self.scorer.mixed:  # a term often stands between signs and particles, which only labels can teach
            add(out, length, min(row[OPENS], row[CLOSES]) // 2, listed)
            add(out, length, min(count - row[OPENS], 10), count > 3)
            add(out, length, min(count - row[CLOSES], 10), count > 3)

    cdef void cut_features(self, int place, Features* out) noexcept nogil:
        cdef int edge = self.is_edge(place)
        cdef int start = self.starts[self.token_of[place - 1]], end = self.starts[self.token_of[place] + 1]
        cdef uint64_t kind = 1000 + edge
        cdef uint64_t shape = kind + 2 * (min(place - start, 4) + 5 * min(end - place, 4))
        cdef int pair = self.row(place - 1, place + 1)[COUNT]
        cdef int apart = self.row(place - 1, place)[COUNT] + self.row(place, place + 1)[COUNT]
        cdef const uint8_t* before
        cdef const uint8_t* after
        cdef int length
        out.count = 0
        add(out, kind, is_han(self.symbols[place - 1]), is_han(self.symbols[place]))
        add(out, shape, 0)
        add(out, shape, self.tag(start, place), self.tag(place, end))
        add(out, shape, self.tag(start, place))
        add(out, shape, self.tag(place, end))
        add(out, shape, self.tag(start, end))
        add(out, shape, self.tag(start, place) != 0, self.tag(place, end) != 0)
        add(out, kind, self.key(start, place))
        add(out, kind, self.key(place, end))
        add(out, kind, self.key(start, place), self.tag(place, end))
        add(out, kind, self.tag(start, place), self.key(place, end))
        add(out, 1002, self.key(place - 1, place))
        add(out, 1002, self.key(place, place + 1))
        add(out, 1002, self.key(place - 1, place + 1))
        add(out, 1002, self.key(place - 2, place))
        add(out, 1002, self.key(place, place + 2))
        add(out, 1002, self.tag(place - 1, place), self.tag(place, place + 1))
        add(out, 1002, self.key(place - 2, place - 1))
        add(out, 1002, self.key(place + 1, place + 2))
        # How freely the strings that end and start here combine with others.
        for length in range(2, 5):
            before, after = self.row(place - length, place), self.row(place, place + length)
            add(out, 1002, before[RIGHT_VARIETY] // 2, before[COUNT] // 5)
            add(out, 1002, after[LEFT_VARIETY] // 2, after[COUNT] // 5)
        add(out, kind, (apart - pair) // 3, pair > 0)
        add(out, kind, self.tag(place - 1, place + 1) != 0, self.tag(place - 2, place) != 0)
        add(out, kind, self.tag(place - 1, place + 1) != 0, self.tag(place, place + 2) != 0)
        if self.scorer.mixed:  # the habits of one standard
            add(out, 1003, self.key(place - 2, place + 1))
            add(out, 1003, self.key(place - 1, place + 2))
            add(out, 1003, self.tag(place - 2, place) != 0, self.key(place, place + 1))
            add(out, 1003, self.key(place - 1, place), self.tag(place, place + 2) != 0)
            add(out, 1003, self.tag(place - 1, place), self.key(place, place + 1))
            add(out, 1003, self.key(place - 1, place), self.tag(place, place + 1))

    cdef inline bint is_settled(self, int place) noexcept nogil:
        """Whether the token here is one that a cautious scorer leaves alone."""
        cdef int token = self.token_of[place]
        return self.scorer.cautious and self.row(self.starts[token], self.starts[token + 1])[COUNT] >= COMMON

    cdef bint may_cut(self, int place) noexcept nogil:
        if self.is_edge(place):
            return True
        cdef uint32_t before = self.symbols[place - 1], after = self.symbols[place]
        if self.is_settled(place):
            return False
        if is_han(before) and is_han(after):
            return True
        return self.scorer.mixed and before != after and not (is_in_number(before) and is_in_number(after))

    cdef bint may_join(self, int place) noexcept nogil:
        if not self.is_edge(place):
            return True
        cdef uint32_t before = self.symbols[place - 1], after = self.symbols[place]
        if self.is_settled(place - 1) and self.is_settled(place):
            return False
        return self.scorer.mixed or (is_han(before) and is_han(after))

    cdef bint is_candidate(self, int start, int end) noexcept nogil:
        cdef int joins = self.token_of[end - 1] - self.token_of[start]
        if end - start <= LONGEST_FREE or not joins:
            return True
        return joins < MOST_TOKENS and self.is_edge(start) and self.is_edge(end)

    cdef double gain(self, int start, int end) noexcept nogil:
        cdef Features features
        self.word_features(start, end, &features)
        return self.scorer.total(&features)

    cdef int search(self, const vector[uint8_t]& known, double bonus, vector[int32_t]& back) except -1 nogil:
        """For each position, where the last word of the best segmentation up to it starts."""
        cdef vector[double] best = vector[double](self.size + 1, 0.0)
        cdef Features features
        cdef int start, end, token_start
        cdef double score
        for end in range(1, self.size + 1):
            if not self.may_cut(end):
                continue
            start, token_start = end - 1, self.starts[self.token_of[end - 1]]
            while start >= 0:
                if (start == 0 or back[start] >= 0) and self.is_candidate(start, end):
                    score = best[start] + self.gain(start, end)
                    if self.token_of[start] != self.token_of[end - 1] and self.is_edge(start) and self.is_edge(end):
                        score += bonus
                    if back[end] < 0 or score > best[end]:
                        best[end], back[end] = score, start
                if start == 0 or not self.may_join(start):
                    break
                if end - start < LONGEST_RUN:
                    start -= 1
                elif start > token_start:  # a token of any length is a candidate
                    start = token_start
                else:
                    break
            if end < self.size:
                self.cut_features(end, &features)
                best[end] += self.scorer.total(&features)
                if known.size():
                    best[end] += -1 if known[end] else 1
        return 0

    def best_cuts(self, double merge_bonus=0, against=None):
        """The offsets that end the words of the best segmentation.

        For training, each difference from the cuts in `against` scores 1, which finds the worst margin.
        """
        cdef vector[int32_t] back = vector[int32_t](self.size + 1, -1)
        cdef vector[uint8_t] known
        cdef int place
        if against is not None:
            known.resize(self.size + 1, 0)
            for place in against:
                if 0 <= place <= self.size:
                    known[place] = True
        with nogil:
            self.search(known, merge_bonus, back)
        cuts, place = [], self.size
        while place > 0:
            cuts.append(place)
            place = back[place]
        cuts.reverse()
        return cuts

    def best_words(self, double merge_bonus=0):
        cdef int start = 0, end
        words = []
        for end in self.best_cuts(merge_bonus):
            words.append(self.text[start:end])
            start = end
        return words

    def features(self, int start, cuts):
        """The features of the words from `start` to each cut in turn, and of the cuts between them."""
        cdef Features features
        cdef int end, place
        ids = []
        for end in cuts:
            if not 0 <= start < end <= self.size:
                raise ValueError("cuts must rise, and lie within the line")
            if ids:
                self.cut_features(start, &features)
                ids += [features.ids[place] for place in range(features.count)]
            self.word_features(start, end, &features)
            ids += [features.ids[place] for place in range(features.count)]
            start = end
        return ids
