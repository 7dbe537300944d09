"""The loops of counting n-grams. They take many n-grams at a time, so that cache misses overlap."""

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t, uintptr_t

from hiero.core.hashing cimport lowest_bit, mix, pair_key, prefetch
from hiero.lm.table cimport ID_BITS, bucket_of

import numpy as np

from hiero.core.errors import HieroError

cdef enum:
    AHEAD = 64  # how many rows early a scattered access is started; a power of two
    BATCH = 1 << 20
    LINE_KEYS = 5
    MEAN_KEYS = 3  # in the lines of a full index


cdef struct Line:  # one cache line, whose keys are compared without branching. A full one overflows into the next.
    uint64_t[LINE_KEYS] keys  # inverted, so that none is 0
    int32_t[LINE_KEYS] rows
    int32_t size


cdef inline uint32_t matches(const Line* line, uint64_t key) noexcept nogil:
    cdef uint32_t found = 0
    cdef int i
    for i in range(LINE_KEYS):
        found |= <uint32_t>(line.keys[i] == key) << i
    return found


@cython.final
cdef class NgramIndex:
    """Gives each new pair of a prefix and a word the next row. `expected` is a guess at the final count."""

    cdef object storage  # from numpy, which asks the system for huge pages
    cdef int32_t[:, ::1] keys  # the prefixes, and the words
    cdef Line* lines
    cdef uint32_t line_count
    cdef Py_ssize_t count, expected

    def __cinit__(self, Py_ssize_t expected=0):
        self.expected = expected
        self.keys = np.empty((2, 0), np.int32)

    def __len__(self):
        return self.count

    @property
    def prefixes(self):
        return np.asarray(self.keys)[0, :self.count]

    @property
    def words(self):
        return np.asarray(self.keys)[1, :self.count]

    def add(self, const int32_t[::1] prefixes not None, const int32_t[::1] words not None):
        """The row of each pair. A pair with a negative prefix is left out, and gets -1."""
        if prefixes.shape[0] != words.shape[0]:
            raise ValueError("there must be a prefix for each word")
        result = np.empty(words.shape[0], np.int32)
        cdef int32_t[::1] rows = result
        cdef Py_ssize_t done = 0
        while done < words.shape[0]:
            if self.count == self.keys.shape[1]:
                self.grow()
            with nogil:
                done += self.add_while_room(&prefixes[done], &words[done], &rows[done], words.shape[0] - done)
        return result

    cdef grow(self):
        # The guess may come from a file, so it is approached in steps and never trusted outright.
        cdef Py_ssize_t room = max(2 * self.count, 1024), known = self.count
        if self.expected > self.count:
            room = self.expected + 1
            while room > max(16 * self.count, 1 << 16):
                room = room // 8 + 1
        room = min(room, <Py_ssize_t>ID_BITS)
        if room == self.count:
            raise HieroError(f"There are over {room:,} n-grams of one length. Use a lower order or less text.")
        cdef int32_t[:, ::1] old = self.keys, keys = np.empty((2, room), np.int32)
        cdef int32_t[::1] rows = np.empty(known, np.int32)
        cdef uint64_t[:, ::1] fields = np.zeros((room // MEAN_KEYS + 2, sizeof(Line) // 8), np.uint64)
        self.storage, self.keys, self.count = fields, keys, 0
        self.lines, self.line_count = <Line*>(<uintptr_t>&fields[1, 0] & ~(sizeof(Line) - 1)), fields.shape[0] - 1
        with nogil:
            self.add_while_room(&old[0, 0], &old[1, 0], &rows[0], known)

    cdef Py_ssize_t add_while_room(
        self, const int32_t* prefixes, const int32_t* words, int32_t* rows, Py_ssize_t size
    ) noexcept nogil:
        cdef Line* lines = self.lines
        cdef uint32_t line_count = self.line_count, found
        cdef Py_ssize_t count = self.count, room = self.keys.shape[1], i = 0, hashed = 0
        cdef Line* homes[AHEAD]
        cdef uint64_t key
        cdef Line* line
        while i < size and count < room:
            while hashed < min(i + AHEAD, size):
                line = lines + bucket_of(mix(pair_key(prefixes[hashed], words[hashed])), line_count)
                prefetch(line)
                homes[hashed & (AHEAD - 1)] = line
                hashed += 1
            if i + AHEAD // 2 < hashed:
                line = homes[(i + AHEAD // 2) & (AHEAD - 1)]
                prefetch(line + (line.size == LINE_KEYS))
            rows[i] = -1
            if prefixes[i] >= 0:
                key, line = ~pair_key(prefixes[i], words[i]), homes[i & (AHEAD - 1)]
                found = matches(line, key)
                while not found and line.size == LINE_KEYS:
                    line = line + 1 if line + 1 < lines + line_count else lines
                    found = matches(line, key)
                if found:
                    rows[i] = line.rows[lowest_bit(found)]
                else:
                    self.keys[0, count], self.keys[1, count] = prefixes[i], words[i]
                    line.keys[line.size], line.rows[line.size], rows[i] = key, count, count
                    line.size += 1
                    count += 1
            i += 1
        self.count = count
        return i


def tally(const int32_t[::1] rows not None, int32_t[::1] counts not None, const int32_t[::1] amounts=None):
    """Add its amount, or 1, to the count of each row named. Rows that `counts` lacks, such as -1, are passed over."""
    cdef Py_ssize_t i
    cdef bint has_amounts = amounts is not None
    if has_amounts and amounts.shape[0] != rows.shape[0]:
        raise ValueError("there must be an amount for each row")
    with nogil:
        for i in range(rows.shape[0]):
            if 0 <= rows[i] < counts.shape[0]:
                counts[rows[i]] += amounts[i] if has_amounts else 1


def places_after(const int32_t[::1] text not None, uint32_t partition, uint32_t partitions, int32_t end):
    """The places that follow a word of this partition, other than `end`."""
    cdef int32_t[::1] places = np.empty(text.shape[0] // partitions + BATCH, np.int32)
    cdef Py_ssize_t count = 0, start, i
    for start in range(1, text.shape[0], BATCH):
        if count + BATCH > places.shape[0]:
            places = np.resize(places, 2 * places.shape[0])
        with nogil:
            for i in range(start, min(start + BATCH, text.shape[0])):
                places[count] = i
                count += (partition_of(text[i - 1], partitions) == partition) & (text[i - 1] != end)
    return np.asarray(places)[:count]


cdef inline uint32_t partition_of(uint32_t word, uint32_t partitions) noexcept nogil:
    return <uint64_t><uint32_t>(word * 0x9E3779B1U) * partitions >> 32


def gather(const int32_t[::1] values not None, const int32_t[::1] places not None, Py_ssize_t shift=0):
    """`values[places + shift]`, with -1 for a place outside. numpy would first widen the places to 64 bits."""
    result = np.empty(places.shape[0], np.int32)
    cdef int32_t[::1] found = result
    cdef Py_ssize_t i, place
    with nogil:
        for i in range(places.shape[0]):
            place = places[i] + shift
            found[i] = values[place] if 0 <= place < values.shape[0] else -1
    return result


def scatter(int32_t[::1] into not None, const int32_t[::1] places not None, const int32_t[::1] values not None):
    """`into[places] = values`, passing over the places outside, such as -1."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(min(places.shape[0], values.shape[0])):
            if 0 <= places[i] < into.shape[0]:
                into[places[i]] = values[i]


cdef struct Context:
    double discounted
    double total


def interpolate(
    const int32_t[::1] prefixes not None,
    const int32_t[::1] suffixes not None,
    const int32_t[::1] counts not None,
    discounts,
    const float[::1] shorter not None,
):
    """The probabilities of one level, given those of the level below, and the backoff weights of the level below."""
    cdef Py_ssize_t size = counts.shape[0], row
    if prefixes.shape[0] != size or suffixes.shape[0] != size:
        raise ValueError("the columns must be equally long")
    cdef double[4] discount = discounts
    cdef double[:, ::1] sums = np.zeros((shorter.shape[0], 2))
    cdef Context* contexts = <Context*>&sums[0, 0]
    cdef Context* context
    cdef float[::1] probabilities = np.empty(size, np.float32), backoffs = np.empty(shorter.shape[0], np.float32)
    cdef double kept
    with nogil:
        for row in range(size):
            if max(<uint32_t>prefixes[row], <uint32_t>suffixes[row]) >= shorter.shape[0] or counts[row] < 0:
                raise ValueError("an n-gram has a negative count, or no prefix or suffix")
            context = &contexts[prefixes[row]]
            context.discounted += discount[min(counts[row], 3)]
            context.total += counts[row]
        for row in range(size):
            if row + AHEAD < size:
                prefetch(&contexts[prefixes[row + AHEAD]])
                prefetch(&shorter[suffixes[row + AHEAD]])
            context, kept = &contexts[prefixes[row]], counts[row] - discount[min(counts[row], 3)]
            probabilities[row] = min((kept + context.discounted * shorter[suffixes[row]]) / context.total, 1.0)
        for row in range(shorter.shape[0]):
            backoffs[row] = contexts[row].discounted / contexts[row].total if contexts[row].total else 1
    return np.asarray(probabilities), np.asarray(backoffs)
