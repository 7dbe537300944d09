"""Parsing and printing the n-gram lines of an ARPA file: a probability, the words, and perhaps a backoff."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport fabs, isnan
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hiero.core.numerals cimport MAX_NUMERAL, read_real, write_decimal
from hiero.corpus.vocabulary cimport NO_WORD, Vocabulary
from hiero.lm.table cimport ORDER_LIMIT

from collections import namedtuple

import numpy as np

cdef enum:
    SCORE_LIMIT = 999  # log10; the logarithm of zero becomes minus this, since search must be able to subtract it
    SHORT_WORD = 11  # bytes
    RECENT_BITS = 15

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
    uint64_t tail  # its last eight bytes
    uint32_t head  # and the four before those


cdef struct RecentWord:
    uint64_t tail
    uint32_t head  # three bytes, and the length
    int32_t word


cdef inline bint is_blank(char byte) noexcept nogil:
    return byte == 32 or byte == 9 or byte == 13


cdef inline bint next_field(Field* field) noexcept nogil:
    """Move to the line's next field, if it has one. A line feed ends every line."""
    cdef const char* cursor = field.end
    cdef uint64_t head = 0, tail = 0
    while is_blank(cursor[0]):
        cursor += 1
    field.start = cursor
    while <unsigned char>cursor[0] > 32 or not (is_blank(cursor[0]) or cursor[0] == 10):
        head, tail = head << 8 | tail >> 56, tail << 8 | <unsigned char>cursor[0]
        cursor += 1
    field.end, field.head, field.tail = cursor, head, tail
    return cursor > field.start


cdef inline double parse_score(Field field) noexcept nogil:
    """A decimal number or -inf, and NaN for anything else."""
    cdef double value = read_real(field.start, field.end)
    if isnan(value) and field.start[0] == b"-" and spells_infinity(field.start + 1, field.end - field.start - 1):
        return -SCORE_LIMIT
    return -SCORE_LIMIT if value < -SCORE_LIMIT else value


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
    """Reads n-gram lines. Unigrams add their words to `spellings`, and longer n-grams must use those."""

    cdef readonly Vocabulary spellings
    cdef RecentWord recent[1 << RECENT_BITS]

    def __cinit__(self):
        self.spellings = Vocabulary()

    cdef inline int32_t find_word(self, const Field* field) noexcept nogil:
        """A look-up in the vocabulary takes three cache misses, so short words are remembered by their bytes."""
        cdef size_t size = field.end - field.start
        if size > SHORT_WORD:
            return self.spellings.lookup(field.start, size)
        cdef uint32_t head = field.head << 8 | size
        cdef RecentWord* recent = &self.recent[(field.tail + head) * 0x9E3779B97F4A7C15ULL >> 64 - RECENT_BITS]
        if recent.tail != field.tail or recent.head != head or recent.word == NO_WORD:
            recent.tail, recent.head, recent.word = field.tail, head, self.spellings.lookup(field.start, size)
        return recent.word

    cdef int parse_line(
        self, Field* field, int length, int32_t* words, size_t stride, float* probability, float* backoff
    ) except -1 nogil:
        """Read on from the first field. After a fault, `field` is its cause."""
        cdef double score = parse_score(field[0])
        cdef int place
        if not score <= 0:
            return PROBABILITY if isnan(score) else POSITIVE
        probability[0] = score
        for place in range(length):
            if not next_field(field):
                return TOO_FEW
            if length == 1:
                self.spellings.insert(field.start, field.end - field.start)
            words[place * stride] = self.find_word(field)
            if words[place * stride] == NO_WORD:
                return UNKNOWN
        score = parse_score(field[0]) if next_field(field) else 0
        if not score <= SCORE_LIMIT:
            return BACKOFF
        backoff[0] = score
        return TOO_MANY if next_field(field) else NONE

    def parse(self, bytes block not None, Py_ssize_t start, int length):
        """Read n-grams of this length from byte `start` up to a heading, a fault or the block's end."""
        if not (0 <= start <= len(block) and 1 <= length <= ORDER_LIMIT and block.endswith(b"\n")):
            raise ValueError("give whole lines, a place in them, and an n-gram length within the limit")
        cdef const char* text = block
        cdef const char* line = text + start
        cdef const char* end = text + len(block)
        cdef Py_ssize_t room = (end - line) // (2 * length + 2) + 1, count = 0, line_count = 0
        cdef int32_t[:, ::1] words = np.empty((length, room), np.int32)
        cdef float[::1] probabilities = np.empty(room, np.float32), backoffs = np.empty(room, np.float32)
        cdef int64_t[::1] lines = np.empty(room, np.int64)
        cdef int fault = NONE
        cdef Field field
        with nogil:
            while line < end:
                field.end = line
                if next_field(&field):
                    if field.start[0] == b"\\":
                        break
                    fault = self.parse_line(
                        &field, length, &words[0, count], room, &probabilities[count], &backoffs[count]
                    )
                    if fault:
                        break
                    lines[count] = line_count
                    count += 1
                line = field.end + 1
                line_count += 1
        message = None
        if fault:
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
