cimport cython
from libc.stdint cimport uint64_t


cdef struct Estimate:  # natural logarithms
    float e_given_f
    float f_given_e


@cython.final
cdef class CountModel:
    cdef readonly dict arrays
    cdef readonly float weight
    cdef readonly bint prunes
    cdef const uint64_t[::1] keys
    cdef const float[::1] estimates
    cdef uint64_t homes

    cdef const Estimate* find(self, uint64_t rule) noexcept nogil
