# Rules as 32-bit cells: the form in which they pass from a reader or an extractor to a packer or a writer.
#
# A *body* is a rule without its source side:
#
#     label << 8 | target length,  feature count << 17 | dense << 16 | link count,
#     target symbols,  feature ids (unless dense, when they are 0, 1...),  values,  links (two a cell)
#
# A *group* is a source side with bodies, and a stream of rules is a run of groups:
#
#     source length,  rule count,  cells in the bodies,  source symbols,  bodies
#
# On the source side a gap is gap_symbol(its label); on the target side it is gap_symbol(its number).

from libc.stdint cimport int32_t, uint32_t, uint8_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from hiero.grammar.source cimport Rule

cdef enum:
    MAX_LABELS = 1 << 23
    MAX_RULE_FEATURES = (1 << 15) - 1
    MAX_RULE_LINKS = (1 << 16) - 1
    MAX_GROUP_CELLS = 1 << 30
    BODY_HEADER = 2
    GROUP_HEADER = 3


cdef struct Group:
    int32_t length
    int32_t rule_count
    int32_t body_cells
    const int32_t* source
    const int32_t* bodies


cdef const int32_t* DENSE_IDS  # 0, 1, 2..., for every body that leaves its feature ids out


cdef class RuleStream:
    cdef vector[int32_t] cells


cdef inline size_t body_size(const int32_t* body) noexcept nogil:
    """In cells. Only the header is read."""
    cdef uint32_t counts = body[1]
    return BODY_HEADER + (body[0] & 255) + (counts >> 17) * (2 - (counts >> 16 & 1)) + ((counts & 0xFFFF) + 1) // 2


cdef inline const int32_t* read_body(const int32_t* body, Rule* rule) noexcept nogil:
    """Point `rule` into a body, and return the next one."""
    cdef uint32_t counts = body[1]
    rule.label, rule.length = body[0] >> 8, body[0] & 255
    rule.feature_count, rule.link_count = counts >> 17, counts & 0xFFFF
    rule.target = body + BODY_HEADER
    body = rule.target + rule.length
    if counts >> 16 & 1:
        rule.features = DENSE_IDS
    else:
        rule.features = body
        body += rule.feature_count
    rule.values = <const float*>body
    rule.links = <const uint8_t*>(body + rule.feature_count)
    return body + rule.feature_count + (rule.link_count + 1) // 2


cdef inline int32_t* put_cells(int32_t* out, const void* data, size_t size) noexcept nogil:
    if size:
        memcpy(out, data, size)
    return out + size // 4


cdef inline int append_cells(vector[int32_t]* cells, const int32_t* start, size_t count) except -1 nogil:
    cells.insert(cells.end(), <int32_t*>start, <int32_t*>start + count)
    return 0


cdef inline int append_body(vector[int32_t]* cells, const Rule* rule) except -1 nogil:
    """`rule.features` is NULL for dense features."""
    cdef bint dense = rule.features == NULL
    cdef int32_t[BODY_HEADER] header
    header[0] = rule.label << 8 | rule.length
    header[1] = <uint32_t>rule.feature_count << 17 | dense << 16 | rule.link_count
    cdef size_t start = cells.size()
    cells.resize(start + body_size(header))
    cdef int32_t* out = put_cells(cells.data() + start, header, 4 * BODY_HEADER)
    out = put_cells(out, rule.target, 4 * rule.length)
    if not dense:
        out = put_cells(out, rule.features, 4 * rule.feature_count)
    out = put_cells(out, rule.values, 4 * rule.feature_count)
    put_cells(out, rule.links, 2 * rule.link_count)
    return 0


cdef inline const int32_t* read_group(const int32_t* cells, Group* group) noexcept nogil:
    """Point `group` into a stream, and return the next one."""
    group.length, group.rule_count, group.body_cells = cells[0], cells[1], cells[2]
    group.source = cells + GROUP_HEADER
    group.bodies = group.source + group.length
    return group.bodies + group.body_cells


cdef inline Py_ssize_t open_group(vector[int32_t]* cells, const int32_t* source, int32_t length) except -1 nogil:
    """Start a group, and return its place. Append bodies, then call `count_bodies`."""
    cdef size_t place = cells.size()
    cells.resize(place + GROUP_HEADER + length)
    cells[0][place] = length
    put_cells(cells.data() + place + GROUP_HEADER, source, 4 * length)
    return place


cdef inline int count_bodies(vector[int32_t]* cells, size_t place, int32_t added) except -1 nogil:
    """Tell the stream's last group, at `place`, that bodies have been appended."""
    cdef size_t size = cells.size() - place - GROUP_HEADER - cells[0][place]
    if size > MAX_GROUP_CELLS:
        with gil:
            raise MemoryError()
    cells[0][place + 1] += added
    cells[0][place + 2] = size
    return 0
