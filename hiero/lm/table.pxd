# The n-gram table that search queries. Use it through states.pxd.
#
# An n-gram below the top order has an id, its place in `entries`: 0 is the empty n-gram, a unigram is its word plus 1,
# and the longer ones follow order by order. Its key is exact: the id of its prefix, and its last word. Every prefix
# and suffix of an n-gram is in the table too.
#
# Within an order, n-grams lie sorted by hash bucket, with no empty places. Most look-ups miss. Many are stopped by the
# small filter of following words in the context's own entry, and nearly all others by the bucket's one-byte tags.
#
# The arrays may come from a damaged file, so every id is clamped and every loop is bounded.

cimport cython
from libc.stdint cimport int8_t, uint32_t, uint64_t

from hiero.core.hashing cimport lowest_bit, mix, pair_key
from hiero.corpus.vocabulary cimport Vocabulary

cdef enum:
    ORDER_LIMIT = 16
    UNKNOWN_ID = 0
    START_ID = 1
    END_ID = 2
    TAGS_IN_BUCKET = 12
    BUCKET_LIMIT = 64  # n-grams in one bucket; the mean is 6
    ID_BITS = 0x7FFFFFFF
    REST_STEPS = 32  # units of `Table.rest` in a score of 1


cdef struct Entry:
    uint32_t prefix  # the id of the n-gram without its last word
    uint32_t word  # the last word; above `Table.word_mask`, a filter of the words that can follow
    float probability  # log10, like all scores. Entries of the top order end here.
    float backoff
    uint32_t suffix  # the id of the n-gram without its first word; above ID_BITS, whether a word can precede


cdef struct Bucket:
    uint64_t low_tags  # a byte of the hash for each of the first n-grams, and 0 for none
    uint32_t high_tags
    uint32_t start  # the place of the first n-gram within its order


cdef struct Order:
    const Bucket* buckets  # and one more, which marks the end
    const uint32_t* fields
    uint32_t width  # fields in an entry
    uint32_t bucket_count
    uint32_t count
    uint32_t first_id


cdef struct Table:
    const Entry* entries
    const int8_t* rest  # by id, what to add to a probability while the words before the n-gram are unknown
    uint32_t last_id
    uint32_t word_count
    uint32_t word_bits
    uint32_t word_mask
    int order
    Order orders[ORDER_LIMIT + 1]  # by n-gram length


@cython.final
cdef class LanguageModel:
    cdef Table table
    cdef readonly Vocabulary words
    cdef readonly int order
    cdef readonly tuple counts
    cdef readonly object arrays
    cdef object stored

    cdef const void* address(self, str name, dtype, size_t size) except? NULL


cdef inline uint64_t ngram_hash(uint32_t prefix, uint32_t word) noexcept nogil:
    return mix(pair_key(prefix, word))


cdef inline uint32_t bucket_of(uint64_t hashed, uint32_t bucket_count) noexcept nogil:
    return (hashed >> 32) * bucket_count >> 32


cdef inline uint64_t tag_of(uint64_t hashed) noexcept nogil:
    return max(hashed & 0xFF, <uint64_t>1)


cdef inline uint32_t follower_bit(uint32_t word, uint32_t word_bits) noexcept nogil:
    """The bit that stands for a word in the filter of its context."""
    cdef uint64_t scattered = <uint32_t>(word * 0x9E3779B1U)
    return 1U << (word_bits + (scattered * (32 - word_bits) >> 32))


cdef inline const Entry* entry_of(const Table* table, uint32_t ngram) noexcept nogil:
    return &table.entries[min(<uint32_t>(ngram & ID_BITS), table.last_id)]


cdef inline float rest_of(const Table* table, const Entry* entry) noexcept nogil:
    return table.rest[entry - table.entries] / <float>REST_STEPS


cdef inline int length_of(const Table* table, uint32_t ngram) noexcept nogil:
    cdef int length = 0, n
    for n in range(1, table.order):
        length += ngram >= table.orders[n].first_id
    return length


cdef inline bint extends_left(const Entry* entry) noexcept nogil:
    return entry.suffix > <uint32_t>ID_BITS


cdef inline bint extends_right(const Table* table, const Entry* entry) noexcept nogil:
    """Whether the n-gram can change the score of a word after it."""
    return entry.word > table.word_mask or entry.backoff != 0


cdef inline uint64_t zero_bytes(uint64_t value) noexcept nogil:
    """The top bit of each byte that is 0, and rarely of another."""
    return (value - 0x0101010101010101ULL) & ~value & 0x8080808080808080ULL


cdef inline const Entry* entry_with_key(
    const Table* table, const Order* order, uint32_t place, uint32_t prefix, uint32_t word
) noexcept nogil:
    if place >= order.count:
        return NULL
    cdef const uint32_t* fields = order.fields + <size_t>place * order.width
    return <const Entry*>fields if fields[0] == prefix and (fields[1] & table.word_mask) == word else NULL


cdef inline const Entry* find_ngram(const Table* table, int length, uint32_t prefix, uint32_t word) noexcept nogil:
    """The n-gram of this length, from 2 up to the table's order, or NULL."""
    cdef const Order* order = &table.orders[length]
    cdef uint64_t hashed = ngram_hash(prefix, word)
    cdef const Bucket* bucket = &order.buckets[bucket_of(hashed, order.bucket_count)]
    cdef uint64_t tags = tag_of(hashed) * 0x0101010101010101ULL
    # Bit 7 of byte i stands for tag i, and bit 3 for tag 8 + i.
    cdef uint64_t matches = zero_bytes(bucket.low_tags ^ tags) | zero_bytes(bucket.high_tags ^ tags) >> 4
    cdef const Entry* entry
    cdef uint32_t bit, place
    while matches:
        bit = lowest_bit(matches)
        entry = entry_with_key(table, order, bucket.start + (bit >> 3) + 2 * (~bit & 4), prefix, word)
        if entry != NULL:
            return entry
        matches &= matches - 1
    if bucket.high_tags >> 24:
        for place in range(TAGS_IN_BUCKET, min(<uint32_t>(bucket[1].start - bucket.start), <uint32_t>BUCKET_LIMIT)):
            entry = entry_with_key(table, order, bucket.start + place, prefix, word)
            if entry != NULL:
                return entry
    return NULL
