# A search that takes the place of cube pruning over the chart, such as phrase-based stack decoding. It builds the same
# forest, so everything that reads one works as before.

from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.decode.chart cimport Chart
from hiero.decode.cube cimport CubePruner
from hiero.decode.forest cimport Edge


cdef class Strategy:
    cdef vector[int32_t] columns  # of its own features, among the system's
    cdef vector[double] values

    cdef int begin(self, Chart chart) except -1
    cdef int search(self, Chart chart, CubePruner pruner, double pop_limit, bint keep_alternatives) except -1 nogil
    cdef bint find_values(self, const Edge* edge) except -1 nogil
