# Hash functions and processor intrinsics. Packed files depend on the hash values, so they must never change.

from libc.stdint cimport uint64_t

cdef extern from * nogil:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    #define hiero_prefetch(address) ((void)0)
    static inline int hiero_lowest_bit(unsigned long long bits) {
        unsigned long index; _BitScanForward64(&index, bits); return (int)index;
    }
    #else
    #define hiero_prefetch(address) __builtin_prefetch(address)
    #define hiero_lowest_bit(bits) __builtin_ctzll(bits)
    #endif
    """
    void prefetch "hiero_prefetch"(const void* address) noexcept
    int lowest_bit "hiero_lowest_bit"(uint64_t bits) noexcept  # the index of the lowest set bit; bits is not 0


cdef inline uint64_t mix(uint64_t value) noexcept nogil:
    """A bijection that spreads every input bit over the high and the low half."""
    value = (value ^ (value >> 32)) * 0x9E3779B97F4A7C15ULL
    value = (value ^ (value >> 29)) * 0xBF58476D1CE4E5B9ULL
    return value ^ (value >> 32)


cdef inline uint64_t combine(uint64_t seed, uint64_t value) noexcept nogil:
    """The hash of a sequence, from the hash of its start and one more element."""
    return mix(seed * 0xD6E8FEB86659FD93ULL + value + 1)


cdef inline uint64_t pair_key(uint64_t high, uint64_t low) noexcept nogil:
    """Two 32-bit numbers as one key, exactly."""
    return high << 32 | (low & 0xFFFFFFFFULL)


cdef inline uint64_t hash_bytes(const char* text, size_t length) noexcept nogil:
    cdef uint64_t value = 0xCBF29CE484222325ULL
    cdef size_t i
    for i in range(length):
        value = (value ^ <unsigned char>text[i]) * 0x100000001B3ULL
    return mix(value)


cdef inline int count_bits(unsigned long long bits) noexcept nogil:
    bits -= bits >> 1 & 0x5555555555555555ULL
    bits = (bits & 0x3333333333333333ULL) + (bits >> 2 & 0x3333333333333333ULL)
    return ((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * 0x0101010101010101ULL >> 56
