# Viterbi inside and outside scores over the parse, from each application's estimate.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from hiero.decode.forest cimport Application, Constituent, fillers_of


cdef inline double inside_of(const Application* application) noexcept nogil:
    cdef double inside = application.estimate
    cdef int32_t gap
    for gap in range(application.group.gaps):
        inside += fillers_of(application)[gap].inside
    return inside


cdef inline void estimate_inside_and_outside(Constituent** constituents, size_t count) noexcept nogil:
    """The constituents are in bottom-up order. One that no whole parse uses gets an outside score of -inf."""
    cdef Constituent* parent
    cdef Constituent* filler
    cdef const Application* application
    cdef double whole
    cdef size_t i
    for parent in constituents[:count]:
        parent.inside = parent.outside = -INFINITY
        application = parent.applications
        while application != NULL:
            parent.inside = max(parent.inside, inside_of(application))
            application = application.next
    constituents[count - 1].outside = 0
    for i in range(count):
        parent = constituents[count - 1 - i]
        application = parent.applications
        while application != NULL:
            whole = parent.outside + inside_of(application)
            if whole != -INFINITY:
                for filler in fillers_of(application)[:application.group.gaps]:
                    filler.outside = max(filler.outside, whole - filler.inside)
            application = application.next
