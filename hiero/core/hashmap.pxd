# A growing map from 64-bit keys to non-negative 64-bit values, by open addressing.
#
#     cdef HashMap ids              # all zeros is an empty map
#     slot = map_slot(&ids, key)    # adds the key if it is new; the pointer holds until the next map_slot
#     if slot[0] == ABSENT:
#         slot[0] = next_id         # a new key must be given a value
#     map_get(&ids, key)            # the value, or ABSENT
#     map_free(&ids)

from libc.stdint cimport int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from hiero.core.hashing cimport mix
from hiero.core.memory cimport checked

cdef enum:
    ABSENT = -1


cdef struct MapEntry:
    uint64_t key
    int64_t value


cdef struct HashMap:
    MapEntry* entries
    size_t capacity  # 0 or a power of two
    size_t size


cdef inline MapEntry* map_probe(const HashMap* table, uint64_t key) noexcept nogil:
    cdef size_t mask = table.capacity - 1
    cdef size_t i = mix(key) & mask
    while table.entries[i].value != ABSENT and table.entries[i].key != key:
        i = (i + 1) & mask
    return &table.entries[i]


cdef inline int64_t map_get(const HashMap* table, uint64_t key) noexcept nogil:
    return map_probe(table, key).value if table.capacity else <int64_t>ABSENT


cdef inline void map_clear(HashMap* table) noexcept nogil:
    if table.capacity:
        memset(table.entries, 0xFF, table.capacity * sizeof(MapEntry))
    table.size = 0


cdef inline int map_grow(HashMap* table) except -1 nogil:
    cdef HashMap grown
    cdef size_t i
    grown.capacity = max(2 * table.capacity, <size_t>16)
    grown.entries = <MapEntry*>checked(malloc(grown.capacity * sizeof(MapEntry)))
    map_clear(&grown)
    grown.size = table.size
    for i in range(table.capacity):
        if table.entries[i].value != ABSENT:
            map_probe(&grown, table.entries[i].key)[0] = table.entries[i]
    free(table.entries)
    table[0] = grown
    return 0


cdef inline int64_t* map_slot(HashMap* table, uint64_t key) except NULL nogil:
    if 3 * table.size >= 2 * table.capacity:
        map_grow(table)
    cdef MapEntry* entry = map_probe(table, key)
    if entry.value == ABSENT:
        entry.key = key
        table.size += 1
    return &entry.value


cdef inline void map_free(HashMap* table) noexcept nogil:
    free(table.entries)
    table.entries = NULL
    table.capacity = table.size = 0
