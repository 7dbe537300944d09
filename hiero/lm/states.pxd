# Scoring phrases that are built in any order, with minimal left and right states (Heafield et al. 2011).
#
#     cdef JoinCache* cache = <JoinCache*>calloc(1, sizeof(JoinCache))  # one for each thread and table
#     score = word_state(table, first, &a) + word_state(table, second, &b)
#     score += join(table, cache, a, b, &both)
#
# Any bracketing of START_ID, words, END_ID sums to the sentence's log10 probability, and gives the same state. Phrases
# with equal states score alike in every context. A state of all zeros is the empty phrase. The words of a left state
# carry rest costs (see rest.py) until their context is known.

from libc.math cimport fabsf
from libc.stdint cimport int32_t, uint32_t, uint64_t

from hiero.core.hashing cimport pair_key
from hiero.lm.table cimport (
    ID_BITS,
    ORDER_LIMIT,
    START_ID,
    UNKNOWN_ID,
    Entry,
    Table,
    entry_of,
    extends_left,
    extends_right,
    find_ngram,
    follower_bit,
    length_of,
    rest_of,
)

cdef enum:
    JOIN_CACHE_SIZE = 24576


cdef struct State:
    uint32_t left  # the longest prefix that some word can precede; the top bit is set if later words cannot lengthen it
    uint32_t right  # the longest suffix that can change the score of a following word


cdef struct Seam:
    # What happens where two phrases meet. It depends only on the first two fields.
    uint32_t context  # the first phrase's right state; the top bit is set if that is also its open left state
    uint32_t start  # the second phrase's left state
    float correction
    uint32_t left  # the left state of both, if the top bit of `context` is set
    uint32_t right  # the right state of both if it reaches over the seam, and otherwise 0


cdef struct JoinCache:
    Seam seams[JOIN_CACHE_SIZE]


cdef inline uint32_t with_top_bit(uint32_t ngram, bint top_bit) noexcept nogil:
    return ngram | <uint32_t>top_bit << 31


cdef inline bint has_top_bit(uint32_t ngram) noexcept nogil:
    return ngram >> 31


cdef inline float finite(float score) noexcept nogil:
    """Keep the NaN and infinities of a damaged file away from the search's comparisons."""
    return score if fabsf(score) < <float>1e9 else 0


cdef inline float word_state(const Table* table, int32_t word, State* out) noexcept nogil:
    """A one-word phrase and its score. An id outside the vocabulary is the unknown word."""
    cdef uint32_t known = word if <uint32_t>word < table.word_count else <int32_t>UNKNOWN_ID
    cdef const Entry* entry = &table.entries[known + 1]
    out.right = known + 1 if extends_right(table, entry) else 0
    if known == START_ID or not extends_left(entry):
        out.left = with_top_bit(0, True)
        return 0 if known == START_ID else finite(entry.probability)
    out.left = with_top_bit(known + 1, table.order == 2)
    return finite(entry.probability + rest_of(table, entry))


cdef inline void score_seam(const Table* table, Seam* seam) noexcept nogil:
    """Score the words of a left state again, after a context, for as long as n-grams reach over the seam."""
    cdef uint32_t words[ORDER_LIMIT]
    cdef float old_scores[ORDER_LIMIT]
    cdef uint32_t context = seam.context & ID_BITS, ngram = seam.start & ID_BITS, bit
    cdef int length = length_of(table, context), word_count = length_of(table, ngram), done
    cdef bint growing = has_top_bit(seam.context)
    cdef const Entry* entry = entry_of(table, context)
    cdef const Entry* found
    cdef float correction = 0

    for done in range(word_count - 1, -1, -1):
        found = entry_of(table, ngram)
        words[done], old_scores[done], ngram = found.word & table.word_mask, found.probability, found.prefix
        correction -= rest_of(table, found)

    # `entry` is the longest match so far. It has `length` words, of which `done` lie after the seam.
    seam.left, seam.right, done = context, 0, 0
    while length > done and done < word_count:
        bit = follower_bit(words[done], table.word_bits)
        found = find_ngram(table, length + 1, entry - table.entries, words[done]) if entry.word & bit else NULL
        if found == NULL:
            correction += entry.backoff
            entry = entry_of(table, entry.suffix)
            length -= 1
            growing = False
            continue
        correction += found.probability - old_scores[done]
        if length + 1 < table.order:
            length += 1
            growing = growing and extends_left(found)
            if growing:
                seam.left = found - table.entries
                correction += rest_of(table, found)
        else:  # the top order holds no suffixes
            growing = False
            found = find_ngram(table, length, entry.suffix & ID_BITS, words[done]) if length > done + 1 else NULL
            if found == NULL:
                length = 0
        entry = found
        done += 1

    while length > word_count:
        if has_top_bit(seam.start):
            correction += entry.backoff  # the next word is known to match nothing this long
        elif extends_right(table, entry):
            seam.right = entry - table.entries
            break
        entry = entry_of(table, entry.suffix)
        length -= 1
    growing = growing and not has_top_bit(seam.start) and seam.left < table.orders[table.order - 1].first_id
    seam.left = with_top_bit(seam.left, not growing)
    seam.correction = finite(correction)


cdef inline uint32_t context_of(State state) noexcept nogil:
    return with_top_bit(state.right, state.left == state.right)


cdef inline Seam* cached_seam(JoinCache* cache, uint32_t context, uint32_t start) noexcept nogil:
    cdef uint64_t hashed = pair_key(context, start) * 0x9E3779B97F4A7C15ULL
    return &cache.seams[(hashed >> 32) * JOIN_CACHE_SIZE >> 32]


cdef inline float join(const Table* table, JoinCache* cache, State a, State b, State* out) noexcept nogil:
    """The state of phrase `a` followed by phrase `b`, and what to add to the sum of their scores."""
    if a.left == 0 or b.left == 0:
        out[0] = a if b.left == 0 else b
        return 0
    cdef uint32_t context = context_of(a)
    cdef Seam* seam = cached_seam(cache, context, b.left)
    if seam.context != context or seam.start != b.left:
        seam.context, seam.start = context, b.left
        score_seam(table, seam)
    out.left = seam.left if has_top_bit(context) else with_top_bit(a.left, True)
    out.right = seam.right if seam.right else b.right
    return seam.correction
