# Passing arrays between numpy and native code. A pointer into an array is valid while the array lives.
#
#     cdef Rows sentences = rows_of(ragged)
#     return array_from(values.data(), values.size() * sizeof(int32_t), "i4")

from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector


cdef struct Rows:
    const int32_t* values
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


cdef inline bytearray copy_out(const void* data, size_t size):
    return PyByteArray_FromStringAndSize(<char*>data, size)


cdef inline object array_from(const void* data, size_t size, dtype):
    import numpy

    return numpy.frombuffer(copy_out(data, size), dtype)


cdef inline object ragged_from(values, const vector[int64_t]& offsets):
    from hiero.core.ragged import Ragged

    return Ragged(values, array_from(offsets.data(), 8 * offsets.size(), "i8"))
