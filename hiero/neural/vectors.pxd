# Arithmetic on short vectors, written so that compilers vectorise it without reordering sums, and tables of vectors
# that learn by row-wise AdaGrad.

from libc.math cimport sqrtf
from libc.stdint cimport int32_t

cdef enum:
    WIDTH = 128  # of a word's vector
    LANES = 16  # every length is a multiple of this


cdef struct Table:
    float* rows
    float* wear  # for each row, the sum of its squared gradients so far
    float rate


cdef inline float dot(const float* one, const float* other, int length) noexcept nogil:
    cdef float[LANES] sums
    cdef float total = 0
    cdef int block, lane
    for lane in range(LANES):
        sums[lane] = 0
    for block in range(length // LANES):
        for lane in range(LANES):
            sums[lane] += one[LANES * block + lane] * other[LANES * block + lane]
    for lane in range(4):
        total += (sums[lane] + sums[lane + 4]) + (sums[lane + 8] + sums[lane + 12])
    return total


cdef inline void add_scaled(float* total, const float* vector, float scale, int length) noexcept nogil:
    cdef int i
    for i in range(length):
        total[i] += scale * vector[i]


cdef inline void ascend(Table table, int32_t row, const float* direction, float square, float scale) noexcept nogil:
    """Follow the gradient `scale * direction`. `square` is the mean square of the direction's elements."""
    table.wear[row] += scale * scale * square
    add_scaled(table.rows + <size_t>row * WIDTH, direction, table.rate * scale / sqrtf(table.wear[row]), WIDTH)
