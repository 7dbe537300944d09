"""The edits that TER counts (Snover et al. 2006): insertions, deletions, substitutions, and shifts of a phrase.

Shifts are taken greedily, with tercom's limits and its order among equals. A shift changes only the words between its
two ends, so only those rows of the edit distance table are computed again.
"""

cimport cython
from libc.math cimport ceil
from libc.stdint cimport int32_t, int64_t
from libcpp.algorithm cimport fill, rotate
from libcpp.vector cimport vector

import numpy as np

cdef enum:
    LONGEST_PHRASE = 10
    FURTHEST_SHIFT = 50
    MOST_TRIALS = 1000
    BAND = 25  # as in sacreBLEU, a path through the table keeps this near to its diagonal
    UNREACHABLE = 1 << 29


cdef struct Shift:  # the words from `first` to `middle` change places with those from `middle` to `last`
    int32_t first
    int32_t middle
    int32_t last


@cython.final
cdef class Editor:
    cdef const int32_t* reference
    cdef int32_t length, width, trials  # the translation's words, and one more than the reference's
    cdef vector[int32_t] words
    cdef vector[int32_t] forward, backward, scratch  # distances between all prefixes, and between all suffixes
    cdef vector[int32_t] place  # for each reference word, the word of the translation that it is set against or after
    cdef vector[char] wrong, missing  # words of the translation and of the reference that do not match

    cdef inline (int32_t, int32_t) clear_row(self, int32_t i, int32_t* row) noexcept nogil:
        """Make all of row i unreachable, and return the start and end of its band."""
        fill(row, row + self.width, <int32_t>UNREACHABLE)
        if i == 0:
            return 0, self.width
        cdef double slope = <double>(self.width - 1) / self.length
        cdef int32_t diagonal = <int32_t>(i * slope)
        cdef int32_t reach = BAND + (<int32_t>ceil(slope / 2) if slope > 2 * BAND else 0)
        return max(diagonal - reach, 0), min(diagonal + reach, self.width) if i < self.length else self.width

    cdef inline void extend(self, int32_t i, const int32_t* above, int32_t* row, int32_t word) noexcept nogil:
        cdef int32_t j, start, end
        start, end = self.clear_row(i, row)
        if start == 0:
            row[0], start = above[0] + 1, 1
        for j in range(start, end):
            row[j] = min(above[j - 1] + (word != self.reference[j - 1]), above[j] + 1)
        for j in range(start, end):
            row[j] = min(row[j], row[j - 1] + 1)

    cdef int32_t fill_tables(self) noexcept nogil:
        cdef int32_t i, j, start, end, width = self.width
        cdef int32_t* row
        for j in range(width):
            self.forward[j] = j
        for i in range(self.length):
            self.extend(i + 1, &self.forward[i * width], &self.forward[(i + 1) * width], self.words[i])
        for i in range(self.length, -1, -1):
            row = &self.backward[i * width]
            start, end = self.clear_row(i, row)
            for j in range(end - 1, start - 1, -1):
                if i == self.length:
                    row[j] = width - 1 - j
                elif j == width - 1:
                    row[j] = row[width + j] + 1
                else:
                    row[j] = min(row[width + j], row[j + 1]) + 1
                    row[j] = min(row[j], row[width + j + 1] + (self.words[i] != self.reference[j]))
        return self.backward[0]

    cdef void trace(self) noexcept nogil:
        cdef int32_t i = self.length, j = self.width - 1
        cdef const int32_t* cell
        cdef bint differs
        while i or j:
            cell = &self.forward[i * self.width + j]
            differs = i and j and self.words[i - 1] != self.reference[j - 1]
            if i and j and cell[0] == cell[-self.width - 1] + differs:
                i, j = i - 1, j - 1
                self.place[j], self.wrong[i], self.missing[j] = i, differs, differs
            elif i and cell[0] == cell[-self.width] + 1:
                i -= 1
                self.wrong[i] = True
            else:
                j -= 1
                self.place[j], self.missing[j] = i - 1, True

    cdef Shift shift_of(self, int32_t start, int32_t end, int32_t goal) noexcept nogil:
        if goal < start:
            return Shift(goal, start, end)
        return Shift(start, end, goal if goal > end else min(goal + end - start, self.length))

    cdef int32_t distance_after(self, Shift shift) noexcept nogil:
        cdef int32_t i, j, word, size = shift.last - shift.first, best = self.length + self.width
        cdef const int32_t* above = &self.forward[shift.first * self.width]
        cdef int32_t* row
        for i in range(size):
            row = &self.scratch[i % 2 * self.width]
            word = self.words[shift.first + (shift.middle - shift.first + i) % size]
            self.extend(shift.first + i + 1, above, row, word)
            above = row
        for j in range(self.width):
            best = min(best, above[j] + self.backward[shift.last * self.width + j])
        return best

    cdef bint shift_once(self, int32_t distance) noexcept nogil:
        """Move a phrase that is wrong where it is to where the reference lacks it, if any such move helps."""
        cdef int32_t start, other, size, j, goal, previous
        cdef int64_t merit, best_merit = 0
        cdef bint wrong, missing
        cdef Shift shift, best = Shift(0, 0, 0)
        for start in range(self.length):
            for other in range(max(start - FURTHEST_SHIFT, 0), min(start + FURTHEST_SHIFT + 1, self.width - 1)):
                wrong = missing = False
                for size in range(1, min(<int32_t>LONGEST_PHRASE, self.length - start, self.width - 1 - other) + 1):
                    if self.words[start + size - 1] != self.reference[other + size - 1]:
                        break
                    wrong, missing = wrong or self.wrong[start + size - 1], missing or self.missing[other + size - 1]
                    if not (wrong and missing) or start <= self.place[other] < start + size:
                        continue
                    previous = -1
                    for j in range(other - 1, other + size):
                        goal = self.place[j] + 1 if j >= 0 else 0
                        if goal == previous:
                            continue
                        previous, shift = goal, self.shift_of(start, start + size, goal)
                        self.trials += 1
                        # The most gain, then the longest phrase, then the earliest start and the earliest goal.
                        merit = <int64_t>(distance - self.distance_after(shift)) * (LONGEST_PHRASE + 1) + size
                        merit = ((merit + 1) * (self.length + 1) - start) * (self.length + 1) - goal
                        if merit > best_merit:
                            best_merit, best = merit, shift
                    if self.trials >= MOST_TRIALS:
                        return False
        if self.distance_after(best) >= distance:
            return False
        rotate(self.words.begin() + best.first, self.words.begin() + best.middle, self.words.begin() + best.last)
        return True

    cdef int32_t count(
        self, const int32_t* words, int32_t length, const int32_t* reference, int32_t size
    ) except -1 nogil:
        cdef int32_t shifts = 0, distance
        self.reference, self.length, self.width, self.trials = reference, length, size + 1, 0
        self.words.assign(words, words + length)
        self.forward.resize((length + 1) * self.width)
        self.backward.resize(self.forward.size())
        self.scratch.resize(2 * self.width)
        self.place.resize(size)
        self.missing.resize(size)
        self.wrong.resize(length)
        while True:
            distance = self.fill_tables()
            self.trace()
            if not self.shift_once(distance):
                return shifts + distance
            shifts += 1


def fewest_edits(translations, references):
    """For each translation, the edits that turn it into the nearest reference. Both arguments are Ragged word ids."""
    if (translations.lengths.max(initial=0) + 1) * (references.lengths.max() + 1) >= UNREACHABLE:
        raise MemoryError
    cdef const int32_t[::1] words = translations.values, reference_words = references.values
    cdef const int64_t[::1] offsets = translations.offsets, others = references.offsets
    result = np.empty((len(translations), len(references)), np.int32)
    cdef int32_t[:, ::1] edits = result
    cdef Editor editor = Editor()
    cdef Py_ssize_t i, j, length, size
    with nogil:
        for i in range(edits.shape[0]):
            for j in range(edits.shape[1]):
                length, size = offsets[i + 1] - offsets[i], others[j + 1] - others[j]
                edits[i, j] = editor.count(&words[offsets[i]], length, &reference_words[others[j]], size)
    return result.min(axis=1)
