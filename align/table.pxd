# Counts of word pairs. Each source word has a small cuckoo hash table of its own: its look-ups share cache lines, and
# as each reads just two cells, they need no branches and can wait for memory together.

cimport cython
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector


cdef struct Cell:
    int32_t target  # -1 in an empty cell
    float count


@cython.final
cdef class PairTable:
    cdef vector[Cell] cells
    cdef vector[int64_t] starts
    cdef readonly object source_totals, target_totals

    cdef void look_up(self, int32_t source, const int32_t* targets, int count, float* found) noexcept nogil
