# C's functions on bytes, for ranges that may be empty. An empty vector's data() is NULL, and passing that to C's own is
# undefined even with a size of 0: the compiler may then drop later tests for NULL.

from libc cimport string


cdef inline void* memcpy(void* target, const void* source, size_t size) noexcept nogil:
    return string.memcpy(target, source, size) if size else target


cdef inline void* memset(void* target, int byte, size_t size) noexcept nogil:
    return string.memset(target, byte, size) if size else target


cdef inline int memcmp(const void* one, const void* other, size_t size) noexcept nogil:
    return string.memcmp(one, other, size) if size else 0
