# What the kernels share: views of ragged rows, and links with their posterior probabilities.
# A view is valid while its array lives.

from libc.stdint cimport int32_t, int64_t, uint16_t
from libcpp.vector cimport vector

from hiero.core.buffers cimport copy_out


cdef struct SoftLink:
    uint16_t source
    uint16_t target
    float forward  # the probability that the target word chose this source word
    float backward  # and that the source word chose this target word


cdef struct Rows:
    const int32_t* values
    const int64_t* offsets


cdef struct SoftRows:
    const SoftLink* links
    const int64_t* offsets


cdef inline const int32_t* row_of(Rows rows, Py_ssize_t row) noexcept nogil:
    return rows.values + rows.offsets[row]


cdef inline int length_of(Rows rows, Py_ssize_t row) noexcept nogil:
    return rows.offsets[row + 1] - rows.offsets[row]


cdef inline const int32_t* integers(const int32_t[::1] array) except? NULL:
    return &array[0]


cdef inline float* floats(const float[::1] array) except? NULL:
    return <float*>&array[0]


cdef inline const void* records(array) except? NULL:
    cdef const unsigned char[::1] raw = array.view("u1")
    return &raw[0]


cdef inline Rows rows_of(ragged) except *:
    cdef const int64_t[::1] offsets = ragged.offsets
    return Rows(integers(ragged.values), &offsets[0])


cdef inline SoftRows soft_rows_of(ragged) except *:
    cdef const int64_t[::1] offsets = ragged.offsets
    return SoftRows(<const SoftLink*>records(ragged.values), &offsets[0])


cdef inline object array_from(const void* data, size_t size, dtype):
    import numpy

    return numpy.frombuffer(copy_out(data, size), dtype)


cdef inline object ragged_from(values, const vector[int64_t]& offsets):
    from hiero.core.ragged import Ragged

    return Ragged(values, array_from(offsets.data(), 8 * offsets.size(), "i8"))


cdef inline object soft_links_from(const vector[SoftLink]& links, const vector[int64_t]& offsets):
    fields = [("source", "u2"), ("target", "u2"), ("forward", "f4"), ("backward", "f4")]
    return ragged_from(array_from(links.data(), links.size() * sizeof(SoftLink), fields), offsets)


cdef inline object links_from(const vector[int32_t]& positions, const vector[int64_t]& offsets):
    return ragged_from(array_from(positions.data(), 4 * positions.size(), "i4").reshape(-1, 2), offsets)


cdef inline int count_bits(unsigned long long bits) noexcept nogil:
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56
