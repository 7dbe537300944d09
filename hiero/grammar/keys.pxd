# The hashes that name sides and rules, and the look-up in a side table that is keyed by them (see side_tables.py).

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from hiero.core.hashing cimport combine

cdef enum:
    NO_SLOT = -1


cdef inline uint64_t longer_side_key(uint64_t key, int32_t symbol) noexcept nogil:
    """All gaps count as the same symbol."""
    return combine(key, max(symbol, -1) + 1)


cdef inline uint64_t side_key(const int32_t* symbols, int count, uint64_t key) noexcept nogil:
    cdef int32_t symbol
    for symbol in symbols[:count]:
        key = longer_side_key(key, symbol)
    return key


cdef inline uint64_t hash_target(const int32_t* symbols, int count) noexcept nogil:
    """Tells the rules of one source side apart, and so minds the order of the gaps."""
    cdef uint64_t key = 0
    cdef int32_t symbol
    for symbol in symbols[:count]:
        key = combine(key, <uint32_t>symbol)
    return key


cdef inline uint64_t rule_key(uint64_t source_key, uint64_t target_hash) noexcept nogil:
    return combine(source_key, target_hash)


cdef inline int64_t find_slot(const uint64_t* keys, uint64_t slots, uint64_t homes, uint64_t key) noexcept nogil:
    """The keys rise, and each lies at or just after its home. An empty slot holds 0."""
    cdef uint64_t slot = (key >> 32) * homes >> 32
    while slot < slots and 0 < keys[slot] < key:
        slot += 1
    return <int64_t>slot if slot < slots and keys[slot] == key else <int64_t>NO_SLOT
