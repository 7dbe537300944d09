"""Laying n-grams out as the table that table.pxd describes, and reading them out of it."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from hiero.core.hashing cimport prefetch
from hiero.lm.table cimport (
    BUCKET_LIMIT,
    ID_BITS,
    TAGS_IN_BUCKET,
    Bucket,
    Entry,
    bucket_of,
    follower_bit,
    ngram_hash,
    tag_of,
)

import numpy as np

from hiero.core.errors import HieroError
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm.counting import NgramIndex
from hiero.lm.ngrams import Level, Ngrams
from hiero.lm.rest import rest_steps
from hiero.lm.table import BUCKET_FIELDS, ENTRY_FIELDS, MAX_NGRAMS, TOP_FIELDS, LanguageModel, bucket_count

cdef enum:
    AHEAD = 24  # how many rows early a scattered access is started


def pack(ngrams):
    """The table for these n-grams."""
    ngrams = Ngrams(ngrams.words, ngrams.levels)  # checks the rows again, as the arrays may have been edited
    levels, counts, order = ngrams.levels, ngrams.counts, ngrams.order
    if sum(counts) > MAX_NGRAMS:
        raise HieroError(f"The language model has over {MAX_NGRAMS:,} n-grams. Use a lower order or less text.")
    top_count = counts[order - 1] if order > 1 else 0
    entries = np.zeros((1 + sum(counts) - top_count, ENTRY_FIELDS), np.uint32)
    top = np.empty((top_count, TOP_FIELDS), np.uint32)
    buckets = np.zeros((sum([bucket_count(count) + 1 for count in counts[1:]]), BUCKET_FIELDS), np.uint32)
    rest, steps = np.zeros(len(entries), np.int8), rest_steps(ngrams)
    word_bits = counts[0].bit_length()

    ids, first_id, first_bucket = np.zeros(1, np.uint32), 1, 0
    for length, (level, count) in enumerate(zip(levels, counts), 1):
        fields = top if 1 < length == order else entries[first_id:first_id + count]
        if length == 1:
            places = np.arange(count, dtype=np.uint32)
        else:
            own_buckets = buckets[first_bucket:first_bucket + bucket_count(count) + 1]
            first_bucket += len(own_buckets)
            places = fill_buckets(level, ids, own_buckets)
        extension_bits = extensions(count, levels[length], word_bits) if length < order else None
        write_entries(level, ids, extension_bits, places, fields)
        ids = np.add(places, first_id, out=places)
        if length < order:
            rest[ids] = steps[length - 1]
        first_id += count
    arrays = {"entries": entries, "top": top, "buckets": buckets, "rest": rest}
    return LanguageModel(ngrams.words, counts, arrays)


def unpack(model):
    """The n-grams of a table, in the table's order."""
    model.verify()
    entries, top = model.arrays["entries"].reshape(-1, ENTRY_FIELDS), model.arrays["top"].reshape(-1, TOP_FIELDS)
    word_mask = (1 << model.counts[0].bit_length()) - 1
    levels, first_id, first_shorter_id = [], 1, 0
    for length, count in enumerate(model.counts, 1):
        fields = top if 1 < length == model.order else entries[first_id:first_id + count]
        prefixes = (fields[:, 0] - first_shorter_id).view(np.int32)
        words = (fields[:, 1] & word_mask).view(np.int32)
        if fields is not top:
            suffixes, backoffs = ((fields[:, 4] & ID_BITS) - first_shorter_id).view(np.int32), fields[:, 3].copy()
        else:
            suffixes, backoffs = find_suffixes(prefixes, words, levels), np.zeros(count, np.uint32)
        levels.append(Level(prefixes, words, suffixes, fields[:, 2].copy().view(np.float32), backoffs.view(np.float32)))
        first_id, first_shorter_id = first_id + count, first_id
    try:
        return Ngrams(Vocabulary(model.words.decode(range(model.counts[0]))), levels)
    except ValueError as error:
        raise HieroError(f"The language model is damaged: {error}. Copy or build it again.") from None


cdef find_suffixes(prefixes, words, levels):
    """The suffix of each n-gram one longer than those of `levels`."""
    if len(levels) == 1:
        return words
    shorter = levels[len(levels) - 1]
    if not len(shorter.words):
        return prefixes  # none can exist
    index = NgramIndex(len(shorter.words))
    index.add(shorter.prefixes, shorter.words)
    return index.add(shorter.suffixes.take(prefixes, mode="clip"), words)


cdef fill_buckets(level, const uint32_t[::1] shorter_ids, uint32_t[:, ::1] bucket_fields):
    """Give each n-gram a bucket and a tag, and return its place."""
    cdef const int32_t[::1] prefixes = level.prefixes, words = level.words
    cdef Bucket* buckets = <Bucket*>&bucket_fields[0, 0]
    cdef uint32_t used = bucket_fields.shape[0] - 1, total = 0, largest = 0, size
    cdef Py_ssize_t count = words.shape[0], row
    result = np.empty(count, np.uint32)
    cdef uint32_t[::1] places = result
    cdef uint8_t[::1] ranks = np.empty(count, np.uint8)  # first each n-gram's tag, then its rank in its bucket
    cdef uint64_t hashed, tag
    cdef Bucket* bucket
    with nogil:
        for row in range(count):
            if row + AHEAD < count:
                prefetch(&shorter_ids[prefixes[row + AHEAD]])
            hashed = ngram_hash(shorter_ids[prefixes[row]], words[row])
            places[row], ranks[row] = bucket_of(hashed, used), tag_of(hashed)
        for row in range(count):
            if row + AHEAD < count:
                prefetch(&buckets[places[row + AHEAD]])
            bucket, tag = &buckets[places[row]], ranks[row]
            size = bucket.start
            bucket.low_tags |= (tag if size < 8 else 0) << (8 * size & 63)
            bucket.high_tags |= (tag if 8 <= size < TAGS_IN_BUCKET else 0) << (8 * size & 31)
            ranks[row], bucket.start = size, size + 1
        for row in range(used + 1):
            size, buckets[row].start = buckets[row].start, total
            total += size
            largest = max(largest, size)
        for row in range(count):
            if row + AHEAD < count:
                prefetch(&buckets[places[row + AHEAD]])
            places[row] = buckets[places[row]].start + ranks[row]
    if largest > BUCKET_LIMIT:
        raise HieroError("Too many n-grams of the language model share one hash value. Remove repeated n-grams.")
    return result


cdef extensions(count, longer, uint32_t word_bits):
    """For each n-gram, the filter of the words that can follow it and, in bit 0, whether a word can precede it."""
    cdef const int32_t[::1] prefixes = longer.prefixes, words = longer.words, suffixes = longer.suffixes
    result = np.zeros(count, np.uint32)
    cdef uint32_t[::1] bits = result
    cdef Py_ssize_t row
    with nogil:
        for row in range(words.shape[0]):
            bits[prefixes[row]] |= follower_bit(words[row], word_bits)
            bits[suffixes[row]] |= 1
    return result


cdef write_entries(
    level,
    const uint32_t[::1] shorter_ids,
    const uint32_t[::1] extension_bits,
    const uint32_t[::1] places,
    uint32_t[:, ::1] fields,
):
    cdef const int32_t[::1] prefixes = level.prefixes, words = level.words, suffixes = level.suffixes
    cdef const float[::1] probabilities = level.probabilities, backoffs = level.backoffs
    cdef Py_ssize_t count = words.shape[0], row
    cdef bint is_top = extension_bits is None
    cdef Entry entry
    with nogil:
        for row in range(count):
            if row + AHEAD < count:
                prefetch(&fields[places[row + AHEAD], 0])
                prefetch(&fields[places[row + AHEAD], fields.shape[1] - 1])
                prefetch(&shorter_ids[prefixes[row + AHEAD]])
                prefetch(&shorter_ids[suffixes[row + AHEAD]])
            entry.prefix, entry.word, entry.probability = shorter_ids[prefixes[row]], words[row], probabilities[row]
            if is_top:
                memcpy(&fields[places[row], 0], &entry, 3 * sizeof(uint32_t))
                continue
            entry.word |= extension_bits[row] & ~1U
            entry.backoff = backoffs[row]
            entry.suffix = shorter_ids[suffixes[row]] | extension_bits[row] << 31
            memcpy(&fields[places[row], 0], &entry, sizeof(Entry))
