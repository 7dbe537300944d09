"""Sparse counts of word pairs: collecting them, and looking them up."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from align.softlinks cimport SoftLink, SoftRows, soft_rows_of
from hiero.core.buffers cimport Rows, array_from, length_of, row_of, rows_of
from hiero.core.hashing cimport mix, pair_key, prefetch
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_slot

import numpy as np

from hiero.core.ragged import offsets_of

cdef double UNIT = 1 << 24  # counts are summed as integers, so the order of adding does not matter


cdef inline uint64_t first_place(uint32_t word, uint64_t size) noexcept nogil:
    return <uint32_t>(word * 0x9E3779B1U) * size >> 32


cdef inline uint64_t second_place(uint32_t word, uint64_t size) noexcept nogil:
    return <uint32_t>((word ^ word >> 5) * 0x85EBCA6BU) * size >> 32


cdef inline uint32_t count_if(const Cell* cell, int32_t target) noexcept nogil:
    """The bits of the cell's count if it is for this target, or else 0."""
    cdef uint32_t bits
    memcpy(&bits, &cell.count, sizeof(float))
    return bits & -<uint32_t>(cell.target == target)


cdef int fill_row(vector[Cell]* cells, size_t start, size_t size, const Cell* entries, size_t count) except -1 nogil:
    """Make the cells from `start` on a row of this size. False if the entries do not fit."""
    cells.resize(start)
    cells.resize(start + size, Cell(-1, 0))
    cdef Cell* row = cells.data() + start
    cdef Cell homeless
    cdef size_t k, place
    cdef int _
    for k in range(count):
        homeless = entries[k]
        place = first_place(homeless.target, size)
        for _ in range(200):
            homeless, row[place] = row[place], homeless
            if homeless.target < 0 or homeless.target == row[place].target:
                break
            place = first_place(homeless.target, size) + second_place(homeless.target, size) - place
        else:
            return False
    return True


@cython.final
cdef class PairTable:
    """Built from three parallel arrays, with each pair at most once."""

    def __init__(self, const int32_t[::1] sources, const int32_t[::1] targets, const float[::1] counts,
                 int source_size, int target_size):
        if not sources.shape[0] == targets.shape[0] == counts.shape[0]:
            raise ValueError("the three arrays must be equally long")
        self.source_totals = np.bincount(sources, counts, source_size).astype(np.float32)
        self.target_totals = np.bincount(targets, counts, target_size).astype(np.float32)
        if len(self.source_totals) > source_size or len(self.target_totals) > target_size:
            raise ValueError("a word id is out of range")
        cdef int64_t[::1] ends = offsets_of(np.bincount(sources, minlength=source_size))
        cdef vector[Cell] by_source = vector[Cell](counts.shape[0])
        cdef Py_ssize_t k, start = 0, size
        with nogil:
            for k in range(counts.shape[0]):
                by_source[ends[sources[k]]] = Cell(targets[k], counts[k])
                ends[sources[k]] += 1
            self.starts.assign(1, 0)
            self.cells.reserve(3 * counts.shape[0] + source_size)
            for k in range(source_size):
                size = (ends[k] - start) * 9 // 4 + 1
                while not fill_row(&self.cells, self.starts[k], size, by_source.data() + start, ends[k] - start):
                    size += size // 8 + 1
                self.starts.push_back(self.starts[k] + size)
                start = ends[k]

    cdef void look_up(self, int32_t source, const int32_t* targets, int count, float* found) noexcept nogil:
        """The count of `source` with each of `targets`. Words that the table lacks count 0."""
        if <size_t>source >= self.starts.size() - 1:
            memset(found, 0, count * sizeof(float))
            return
        cdef const Cell* row = self.cells.data() + self.starts[source]
        cdef uint64_t size = self.starts[source + 1] - self.starts[source]
        cdef uint32_t bits
        cdef int j
        for j in range(count):
            bits = count_if(row + first_place(targets[j], size), targets[j])
            bits |= count_if(row + second_place(targets[j], size), targets[j])
            memcpy(found + j, &bits, sizeof(float))

    def entries(self):
        """Source words, target words and counts."""
        cells = array_from(self.cells.data(), self.cells.size() * sizeof(Cell), [("target", "i4"), ("count", "f4")])
        used = np.flatnonzero(cells["target"] >= 0)
        starts = array_from(self.starts.data(), 8 * self.starts.size(), "i8")
        sources = np.searchsorted(starts, used, "right") - 1
        return sources.astype(np.int32), cells["target"][used], cells["count"][used]


@cython.final
cdef class Tally:
    """Sums of counts by word pair."""

    cdef HashMap sums

    def __dealloc__(self):
        map_free(&self.sums)

    cdef int add(self, int32_t source, int32_t target, float count) except -1 nogil:
        cdef int64_t* total = map_slot(&self.sums, pair_key(source, target))
        total[0] = (0 if total[0] == ABSENT else total[0]) + <int64_t>(count * UNIT)
        return 0

    def add_links(self, source, target, soft):
        """Count the soft links of some sentence pairs, each by the product of its two probabilities."""
        cdef Rows sources = rows_of(source), targets = rows_of(target)
        cdef SoftRows rows = soft_rows_of(soft)
        cdef Py_ssize_t pair, k, pairs = len(soft)
        cdef const int32_t* e
        cdef const int32_t* f
        cdef SoftLink link
        cdef uint64_t key
        with nogil:
            for pair in range(pairs):
                e, f = row_of(sources, pair), row_of(targets, pair)
                for k in range(rows.offsets[pair], rows.offsets[pair + 1]):
                    key = pair_key(e[rows.links[k].source], f[rows.links[k].target])
                    prefetch(self.sums.entries + (mix(key) & (max(self.sums.capacity, <size_t>1) - 1)))
                for k in range(rows.offsets[pair], rows.offsets[pair + 1]):
                    link = rows.links[k]
                    self.add(e[link.source], f[link.target], link.forward * link.backward)

    def add_parts(self, const int32_t[::1] sources, const int32_t[::1] targets, const float[::1] counts,
                  source_parts, target_parts):
        """Give each word pair's count to every pair of their parts."""
        cdef Rows left = rows_of(source_parts), right = rows_of(target_parts)
        cdef Py_ssize_t k
        cdef int a, b
        with nogil:
            for k in range(counts.shape[0]):
                for a in range(length_of(left, sources[k])):
                    for b in range(length_of(right, targets[k])):
                        self.add(row_of(left, sources[k])[a], row_of(right, targets[k])[b], counts[k])

    def entries(self):
        """Source words, target words and counts."""
        found = np.empty(self.sums.size, np.int32), np.empty(self.sums.size, np.int32), np.empty(self.sums.size, "f4")
        cdef int32_t[::1] sources = found[0], targets = found[1]
        cdef float[::1] counts = found[2]
        cdef size_t k, used = 0
        for k in range(self.sums.capacity):
            if self.sums.entries[k].value != ABSENT:
                sources[used] = self.sums.entries[k].key >> 32
                targets[used] = <int32_t>self.sums.entries[k].key
                counts[used] = self.sums.entries[k].value / UNIT
                used += 1
        return found


def count_meetings(words, const int64_t[::1] starts, const int32_t[::1] pairs, const float[::1] weights, target,
                   const float[::1] chance, bint repeated_only):
    """How often each of a range of source words meets each target word. Going word by word needs no hashing.

    Word e occurs in `pairs[starts[e]:starts[e + 1]]`, in order. A meeting counts the weight of its sentence pair.
    For each occurrence of e, the target word's `chance` is taken off, and only counts above 0 are returned.
    """
    cdef Rows sentences = rows_of(target)
    cdef vector[float] sums = vector[float](chance.shape[0])
    cdef vector[int32_t] first_pair = vector[int32_t](chance.shape[0], -1)
    cdef vector[char] repeated = vector[char](chance.shape[0])
    cdef vector[int32_t] met = vector[int32_t](chance.shape[0] + 1), sources, targets
    cdef vector[float] counts
    cdef int32_t e, f, pair, first = words.start, last = words.stop, distinct
    cdef int64_t k
    cdef int j, length
    cdef float weight
    cdef const int32_t* sentence
    cdef bint new
    with nogil:
        for e in range(first, last):
            distinct = 0
            for k in range(starts[e], starts[e + 1]):
                pair = pairs[k]
                prefetch(row_of(sentences, pairs[min(k + 4, pairs.shape[0] - 1)]))
                sentence, length = row_of(sentences, pair), length_of(sentences, pair)
                weight = weights[pair]
                for j in range(length):
                    f = sentence[j]
                    new = first_pair[f] < 0
                    met[distinct] = f
                    distinct += new
                    first_pair[f] = pair if new else first_pair[f]
                    repeated[f] = first_pair[f] != pair
                    sums[f] += weight
            for j in range(distinct):
                f = met[j]
                weight = sums[f] - chance[f] * (starts[e + 1] - starts[e])
                if weight > 0 and (repeated[f] or not repeated_only):
                    sources.push_back(e)
                    targets.push_back(f)
                    counts.push_back(weight)
                sums[f], first_pair[f] = 0, -1
    return (
        array_from(sources.data(), 4 * sources.size(), "i4"),
        array_from(targets.data(), 4 * targets.size(), "i4"),
        array_from(counts.data(), 4 * counts.size(), "f4"),
    )
