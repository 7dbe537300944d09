"""Parsing and printing the n-gram lines of an ARPA file: a probability, the words, and perhaps a backoff."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport fabs, isnan
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hiero.core.hashing cimport lowest_bit, prefetch
from hiero.core.numerals cimport MAX_NUMERAL, is_digit, read_real, write_decimal
from hiero.corpus.vocabulary cimport NO_WORD, Vocabulary
from hiero.lm.table cimport ORDER_LIMIT

from collections import namedtuple

import numpy as np

cdef enum:
    SCORE_LIMIT = 999  # log10; the logarithm of zero becomes minus this, since search must be able to subtract it
    BATCH = 64  # lines whose words are looked up together, so that their cache misses overlap
    LOOK_AHEAD = 20  # the bytes that may be read from the start of a field, wherever it ends

cdef extern from *:
    const uint64_t EACH_BYTE "0x0101010101010101ULL"
    const uint64_t TOP_BITS "0x8080808080808080ULL"

cdef enum Fault:
    NONE
    PROBABILITY
    POSITIVE
    TOO_FEW
    UNKNOWN
    BACKOFF
    TOO_MANY

PROBLEMS = {
    PROBABILITY: ("{field!r} is not a log probability", "Begin the line with a number such as -1.25"),
    POSITIVE: ("the log probability {field} is above 0", "Change it to 0, or build the model again"),
    TOO_FEW: ("the line has too few words for a {length}-gram", "Mend it, or move it to its own section"),
    UNKNOWN: ("the word {field!r} is not among the 1-grams", "Add it to them, or remove this line"),
    BACKOFF: ("{field!r} follows a {length}-gram, but is not a backoff weight", "Mend the line, or remove it"),
    TOO_MANY: ("{field!r} follows the backoff weight", "End the line after the weight"),
}

# `words` has a row for each place in the n-gram. `lines` counts from 0. `fault` is a problem and its remedy, or None.
Parsed = namedtuple("Parsed", "words probabilities backoffs lines end line_count fault")


cdef struct Field:
    const char* start
    const char* end


cdef struct ShortWord:  # of up to 16 bytes
    uint64_t low  # its bytes, and then zeros; 0 in an empty slot
    uint64_t high
    int32_t word


cdef struct Wanted:  # a word whose id is yet to be found
    const char* start
    ShortWord* slot  # NULL unless it is short
    uint64_t low
    uint64_t high


cdef inline bint is_blank(uint64_t byte) noexcept nogil:
    return byte <= 32 and (1ULL << 32 | 1ULL << 13 | 1ULL << 9) >> byte & 1


cdef inline bint ends_field(uint64_t byte) noexcept nogil:
    return byte <= 32 and (1ULL << 32 | 1ULL << 13 | 1ULL << 10 | 1ULL << 9) >> byte & 1


cdef inline bint start_field(Field* field) noexcept nogil:
    """Move to the start of the line's next field, if it has one. A line feed ends every line."""
    while is_blank(<unsigned char>field.end[0]):
        field.end += 1
    field.start = field.end
    return field.start[0] != 10


cdef inline void finish_field(Field* field) noexcept nogil:
    while not ends_field(<unsigned char>field.end[0]):
        field.end += 1


# Usual fields are read eight bytes at a time, since a loop over bytes ends in a mispredicted branch.

cdef inline uint64_t eight_bytes(const char* text) noexcept nogil:
    cdef uint64_t chunk = 0
    memcpy(&chunk, text, 8)
    return chunk


cdef inline uint64_t bytes_below(uint64_t chunk, uint64_t limit) noexcept nogil:
    """The top bit of the first byte below `limit`, and perhaps of later bytes."""
    return (chunk - limit * EACH_BYTE) & ~chunk & TOP_BITS


cdef inline uint64_t mask_before(uint64_t marks) noexcept nogil:
    return ((marks & (~marks + 1)) >> 7) - 1


cdef inline int count_before(uint64_t marks) noexcept nogil:
    return (lowest_bit(marks | 1ULL << 63) >> 3) + (marks == 0)


cdef inline bint read_plain_score(Field* field, double* score) noexcept nogil:
    """Read a field such as `-1.25` or `0`, if it is one, to the same value as `read_real`."""
    cdef bint negative = field.start[0] == b"-"
    cdef const char* cursor = field.start + negative
    if not is_digit(cursor[0]):
        return False
    cdef int64_t digits = cursor[0] - 48, scale = 100_000_000
    cdef uint64_t pointed = cursor[1] == b".", decimals = eight_bytes(cursor + 2) ^ 48 * EACH_BYTE
    cdef uint64_t others = ((decimals + 118 * EACH_BYTE) | decimals) & TOP_BITS | (1 - pointed) << 7
    cursor += 1 + pointed + count_before(others)
    decimals &= mask_before(others)
    decimals = (decimals * 10 + (decimals >> 8)) & 0x00FF00FF00FF00FFULL
    decimals = (decimals * 100 + (decimals >> 16)) & 0x0000FFFF0000FFFFULL
    digits = digits * scale + <uint32_t>(decimals * 10000 + (decimals >> 32))
    while is_digit(cursor[0]) and pointed and cursor < field.start + 16:  # more would not fit a double
        digits, scale, cursor = 10 * digits + cursor[0] - 48, 10 * scale, cursor + 1
    if not ends_field(<unsigned char>cursor[0]):
        return False
    field.end, score[0] = cursor, <double>digits / scale * (1 - 2 * negative)
    return True


cdef double parse_score(Field field) noexcept nogil:
    """A decimal number or -inf, and NaN for anything else."""
    cdef double value = read_real(field.start, field.end)
    if isnan(value) and field.start[0] == b"-" and spells_infinity(field.start + 1, field.end - field.start - 1):
        return -SCORE_LIMIT
    return -SCORE_LIMIT if value < -SCORE_LIMIT else value


cdef inline double read_score(Field* field, const char* end) noexcept nogil:
    cdef double score = 0
    if end - field.start >= LOOK_AHEAD and read_plain_score(field, &score):
        return score
    field[0] = field_at(field.start)
    return parse_score(field[0])


cdef inline Field field_at(const char* start) noexcept nogil:
    cdef Field field = Field(start, start)
    finish_field(&field)
    return field


cdef inline bint spells_infinity(const char* text, size_t length) noexcept nogil:
    cdef const char* spelling = b"infinity"
    cdef size_t i
    if length != 3 and length != 8:
        return False
    for i in range(length):
        if text[i] | 32 != spelling[i]:
            return False
    return True


@cython.final
cdef class LineParser:
    """Reads n-gram lines. Unigrams add their words to `spellings`. Longer n-grams follow `number_words`."""

    cdef readonly Vocabulary spellings
    cdef const int32_t[::1] ids  # of the spellings
    cdef object storage
    cdef ShortWord* known  # a hash table, where a look-up takes one cache miss; in `spellings` it takes three
    cdef int shift  # from a hash to a place in `known`
    cdef Wanted[BATCH * ORDER_LIMIT] wanted
    cdef Field culprit  # the last unknown word

    def __cinit__(self):
        self.spellings = Vocabulary()

    def number_words(self, const int32_t[::1] ids not None):
        """Give the id that each spelling is to have in the longer n-grams."""
        bits = len(ids).bit_length() + 1
        size = (1 << bits) + len(ids)  # so that probing need not wrap round
        cdef uint64_t[:, ::1] slots = np.zeros((size, sizeof(ShortWord) // 8), np.uint64)
        self.ids, self.storage, self.known, self.shift = ids, slots, <ShortWord*>&slots[0, 0], 64 - bits

    cdef inline void read_word(self, Field* field, const char* end, Wanted* word) noexcept nogil:
        cdef uint64_t low, high, stops, high_stops, is_long
        word.start = field.start
        word.slot = NULL
        if end - field.start >= LOOK_AHEAD and self.known != NULL:
            low, high = eight_bytes(field.start), eight_bytes(field.start + 8)
            stops, high_stops = bytes_below(low, 33), bytes_below(high, 33)
            is_long = -<int64_t>(stops == 0)
            field.end += count_before(stops) + (is_long & count_before(high_stops))
            if ends_field(<unsigned char>field.end[0]):
                low, high = low & mask_before(stops), high & mask_before(high_stops) & is_long
                word.low, word.high = low, high
                word.slot = &self.known[(low + 31 * high) * 0x9E3779B97F4A7C15ULL >> self.shift]
                prefetch(word.slot)
                prefetch(&word.slot.word)
                return
        finish_field(field)

    cdef inline int32_t id_of(self, const Wanted* word) noexcept nogil:
        cdef ShortWord* slot = word.slot
        while slot != NULL and slot.low:
            if slot.low == word.low and slot.high == word.high:
                return slot.word
            slot += 1
        cdef int32_t found = self.spellings.lookup(word.start, field_at(word.start).end - word.start)
        if self.known == NULL or not 0 <= found < self.ids.shape[0]:
            return NO_WORD
        if slot != NULL:
            slot[0] = ShortWord(word.low, word.high, self.ids[found])
        return self.ids[found]

    cdef int number_line(self, const Wanted* wanted, int length, int32_t* words, size_t stride) except -1 nogil:
        cdef int place
        if length == 1:
            words[0] = self.spellings.insert(wanted.start, field_at(wanted.start).end - wanted.start)
            return NONE
        for place in range(length):
            words[place * stride] = self.id_of(&wanted[place])
            if words[place * stride] == NO_WORD:
                self.culprit = field_at(wanted[place].start)
                return UNKNOWN
        return NONE

    cdef inline Fault read_line(
        self, Field* field, const char* end, int length, Wanted* wanted, float* probability, float* backoff
    ) noexcept nogil:
        """Read on from the start of the first field. After a fault, `field` is its cause."""
        cdef double score = read_score(field, end)
        cdef int place
        if not score <= 0:
            return PROBABILITY if isnan(score) else POSITIVE
        probability[0] = score
        for place in range(length):
            if not start_field(field):
                return TOO_FEW
            self.read_word(field, end, &wanted[place])
        score = read_score(field, end) if start_field(field) else 0
        if not score <= SCORE_LIMIT:
            return BACKOFF
        backoff[0] = score
        if not start_field(field):
            return NONE
        finish_field(field)
        return TOO_MANY

    def parse(self, bytes block not None, Py_ssize_t start, int length):
        """Read n-grams of this length from byte `start` up to a heading, a fault or the block's end."""
        if not (0 <= start <= len(block) and 1 <= length <= ORDER_LIMIT and block.endswith(b"\n")):
            raise ValueError("give whole lines, a place in them, and an n-gram length within the limit")
        cdef const char* text = block
        cdef const char* line = text + start
        cdef const char* end = text + len(block)
        cdef Py_ssize_t room = (end - line) // (2 * length + 2) + 1, count = 0, line_count = 0, first, row
        cdef int32_t[:, ::1] words = np.empty((length, room), np.int32)
        cdef float[::1] probabilities = np.empty(room, np.float32), backoffs = np.empty(room, np.float32)
        cdef int64_t[::1] lines = np.empty(room, np.int64)
        cdef Fault fault = NONE
        cdef bint at_heading = False
        cdef Field field
        cdef Wanted* wanted
        with nogil:
            while line < end and not fault and not at_heading:
                first = count
                while line < end and count < first + BATCH:
                    field.end = line
                    if start_field(&field):
                        at_heading = field.start[0] == b"\\"
                        if at_heading:
                            break
                        wanted = &self.wanted[(count - first) * length]
                        fault = self.read_line(&field, end, length, wanted, &probabilities[count], &backoffs[count])
                        if fault:
                            break
                        lines[count] = line_count
                        count += 1
                    line = field.end + 1
                    line_count += 1
                for row in range(first, count):
                    wanted = &self.wanted[(row - first) * length]
                    if self.number_line(wanted, length, &words[0, row], room) == UNKNOWN:
                        fault, field, count, line_count = UNKNOWN, self.culprit, row, lines[row]
                        break
        message = None
        if fault:
            line = text + block.rfind(b"\n", 0, field.start - text) + 1
            problem, remedy = PROBLEMS[fault]
            shown = field.start[:min(field.end - field.start, 60)].decode("utf-8", "ignore")
            message = problem.format(field=shown, length=length), remedy
        columns = [np.asarray(column)[..., :count] for column in [<object>words, probabilities, backoffs, lines]]
        return Parsed(*columns, line - text, line_count, message)


cdef inline char* print_score(char* out, float score) noexcept nogil:
    """Print enough digits to give the same float back, for all but the tiniest scores."""
    cdef double size = fabs(score) if fabs(score) < SCORE_LIMIT else SCORE_LIMIT, leading = 10 * size
    cdef int decimals = 7 if size >= 1 else 9
    while leading < 1 and decimals < 18:
        leading, decimals = 10 * leading, decimals + 1
    out[0] = b"-"
    return write_decimal(out + (score < 0), size, decimals)


def format_ngrams(
    const int32_t[:, ::1] words not None,
    const float[::1] probabilities not None,
    const float[::1] backoffs not None,
    Vocabulary spellings not None,
):
    """The lines for n-grams laid out as in `Parsed`. A backoff of 0 is left out."""
    cdef Py_ssize_t count = probabilities.shape[0], row, place
    cdef size_t size = count * (2 * MAX_NUMERAL + 1)
    if words.shape[1] != count or backoffs.shape[0] != count:
        raise ValueError("the columns must be equally long")
    for place in range(words.shape[0]):
        for row in range(count):
            if not 0 <= words[place, row] < spellings.size():
                raise IndexError(words[place, row])
            size += spellings.spelling_length(words[place, row]) + 1
    cdef bytes room = PyBytes_FromStringAndSize(NULL, size)
    cdef char* start = room
    cdef char* out = start
    with nogil:
        for row in range(count):
            out = print_score(out, probabilities[row])
            for place in range(words.shape[0]):
                out[0] = 32 if place else 9
                size = spellings.spelling_length(words[place, row])
                memcpy(out + 1, spellings.spelling(words[place, row]), size)
                out += size + 1
            if backoffs[row] != 0:
                out[0] = 9
                out = print_score(out + 1, backoffs[row])
            out[0] = 10
            out += 1
    return start[:out - start]
