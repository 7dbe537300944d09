# Allocation that raises MemoryError, and an arena for many small objects that die together.
#
#     cdef Arena arena              # all zeros is an empty arena
#     node = <Node*>arena_allocate(&arena, sizeof(Node))
#     arena_reset(&arena)           # forget the objects, keep memory for the next ones
#     arena_free(&arena)

from libc.stdlib cimport calloc, free, malloc


cdef struct ArenaBlock:
    ArenaBlock* next
    size_t size


cdef struct Arena:
    char* cursor
    size_t room
    size_t held  # bytes in the blocks in use
    ArenaBlock* used
    ArenaBlock* spare


cdef inline void* checked(void* memory) except NULL nogil:
    if memory == NULL:
        with gil:
            raise MemoryError()
    return memory


cdef inline void* allocate_zeroed(size_t count, size_t size) except NULL nogil:
    return checked(calloc(count or 1, size))


cdef inline int arena_grow(Arena* arena, size_t needed) except -1 nogil:
    cdef ArenaBlock* block = arena.spare
    cdef size_t size = max(needed, <size_t>1 << 18)
    if block != NULL and block.size >= needed:
        arena.spare = block.next
    else:
        block = <ArenaBlock*>checked(malloc(sizeof(ArenaBlock) + size))
        block.size = size
    block.next = arena.used
    arena.used = block
    arena.held += block.size
    arena.cursor = <char*>(block + 1)
    arena.room = block.size
    return 0


cdef inline void* arena_allocate(Arena* arena, size_t size) except NULL nogil:
    """Uninitialised memory, aligned to 8 bytes, that never moves."""
    size = (size + 7) & ~(<size_t>7)
    if size >= arena.room:
        arena_grow(arena, size + 8)
    arena.cursor += size
    arena.room -= size
    return arena.cursor - size


cdef inline void free_blocks(ArenaBlock* block) noexcept nogil:
    cdef ArenaBlock* following
    while block != NULL:
        following = block.next
        free(block)
        block = following


cdef inline void arena_reset(Arena* arena) noexcept nogil:
    """Forget all objects. Only the blocks just used are kept, so one huge job does not hold memory for ever."""
    free_blocks(arena.spare)
    arena.spare = arena.used
    arena.used = NULL
    arena.cursor = NULL
    arena.room = arena.held = 0


cdef inline void arena_free(Arena* arena) noexcept nogil:
    arena_reset(arena)
    arena_reset(arena)
