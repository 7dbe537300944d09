cimport cython
from libc.stdint cimport int32_t
from libcpp.vector cimport vector

from hiero.corpus.vocabulary cimport Vocabulary


cdef struct Arc:
    int32_t start
    int32_t end
    int32_t word  # in Lattice.words


@cython.final
cdef class Lattice:
    cdef vector[Arc] arcs  # the caller's arcs in the caller's order, then the start marker and the end marker
    cdef readonly int32_t last_position
    cdef readonly Vocabulary words
    cdef readonly list arc_features
