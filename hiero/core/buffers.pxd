# Handing the content of a C++ vector to numpy.
#
#     np.frombuffer(copy_out(values.data(), values.size() * sizeof(int32_t)), np.int32)

from cpython.bytearray cimport PyByteArray_FromStringAndSize


cdef inline bytearray copy_out(const void* data, size_t size):
    return PyByteArray_FromStringAndSize(<char*>data, size)
