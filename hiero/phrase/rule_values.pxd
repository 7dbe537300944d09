cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.grammar.source cimport Rule


@cython.final
cdef class RuleValues:
    cdef vector[vector[int32_t]] places  # for each table and each of its features: where among the names, or -1
    cdef size_t count

    cdef void read(self, int32_t table, const Rule* rule, float* values) noexcept nogil
