# Links with their posterior probabilities, as the kernels read and return them.

from libc.stdint cimport int32_t, int64_t, uint16_t
from libcpp.vector cimport vector

from hiero.core.buffers cimport array_from, ragged_from, records


cdef struct SoftLink:
    uint16_t source
    uint16_t target
    float forward  # the probability that the target word chose this source word
    float backward  # and that the source word chose this target word


cdef struct SoftRows:
    const SoftLink* links
    const int64_t* offsets


cdef inline SoftRows soft_rows_of(ragged) except *:
    cdef const int64_t[::1] offsets = ragged.offsets
    return SoftRows(<const SoftLink*>records(ragged.values), &offsets[0])


cdef inline object soft_links_from(const vector[SoftLink]& links, const vector[int64_t]& offsets):
    fields = [("source", "u2"), ("target", "u2"), ("forward", "f4"), ("backward", "f4")]
    return ragged_from(array_from(links.data(), links.size() * sizeof(SoftLink), fields), offsets)


cdef inline object links_from(const vector[int32_t]& positions, const vector[int64_t]& offsets):
    return ragged_from(array_from(positions.data(), 4 * positions.size(), "i4").reshape(-1, 2), offsets)
