"""BLEU's sufficient statistics for many translations of one sentence."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport llabs
from libcpp.vector cimport vector

from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot

import numpy as np

cdef enum:
    ORDER = 4


cdef struct Ngram:
    int32_t allowed  # the most times that one reference holds it
    int32_t used
    int64_t user  # the sentence that `used` counts for


cdef inline int32_t use(Ngram* ngram, int64_t sentence) noexcept nogil:
    ngram.used = ngram.used + 1 if ngram.user == sentence else 1
    ngram.user = sentence
    return ngram.used


cdef int add_reference(
    HashMap* trie, vector[Ngram]& ngrams, const int32_t* words, int64_t length, int64_t sentence
) except -1 nogil:
    cdef int64_t start, i, node
    cdef int64_t* slot
    for start in range(length):
        node = ABSENT
        for i in range(start, min(start + ORDER, length)):
            slot = map_slot(trie, pair_key(node + 1, words[i]))
            if slot[0] == ABSENT:
                slot[0] = ngrams.size()
                ngrams.push_back(Ngram(0, 0, sentence))
            node = slot[0]
            ngrams[node].allowed = max(use(&ngrams[node], sentence), ngrams[node].allowed)
    return 0


cdef void count_matches(
    const HashMap* trie, vector[Ngram]& ngrams, const int32_t* words, int64_t length, int64_t sentence, int32_t* matches
) noexcept nogil:
    cdef int64_t start, i, node
    for start in range(length):
        node = ABSENT
        for i in range(start, min(start + ORDER, length)):
            node = map_get(trie, pair_key(node + 1, words[i]))
            if node == ABSENT:
                break
            matches[i - start] += use(&ngrams[node], sentence) <= ngrams[node].allowed


cdef int64_t closest_length(const int64_t[::1] offsets, int64_t length) noexcept nogil:
    """Of two references that are as close, the shorter counts."""
    cdef int64_t i, other, best = offsets[1] - offsets[0]
    for i in range(1, offsets.shape[0] - 1):
        other = offsets[i + 1] - offsets[i]
        if llabs(other - length) < llabs(best - length) + (other < best):
            best = other
    return best


def bleu_statistics(translations, references):
    """A row for each translation, as in sacreBLEU: its length, the reference's, 4 counts of matches, 4 of n-grams.

    Both arguments are Ragged word ids.
    """
    if not len(references):
        raise ValueError("BLEU needs a reference")
    cdef const int32_t[::1] words = translations.values, reference_words = references.values
    cdef const int64_t[::1] offsets = translations.offsets, reference_offsets = references.offsets
    result = np.zeros((len(translations), 2 + 2 * ORDER), np.int32)
    cdef int32_t[:, ::1] rows = result
    cdef HashMap trie = HashMap(NULL, 0, 0)
    cdef vector[Ngram] ngrams
    cdef int64_t i, n, length
    try:
        with nogil:
            for i in range(reference_offsets.shape[0] - 1):
                length = reference_offsets[i + 1] - reference_offsets[i]
                add_reference(&trie, ngrams, &reference_words[reference_offsets[i]], length, -1 - i)
            for i in range(rows.shape[0]):
                length = offsets[i + 1] - offsets[i]
                rows[i, 0], rows[i, 1] = length, closest_length(reference_offsets, length)
                count_matches(&trie, ngrams, &words[offsets[i]], length, i, &rows[i, 2])
                for n in range(min(<int64_t>ORDER, length)):
                    rows[i, 2 + ORDER + n] = length - n
    finally:
        map_free(&trie)
    return result
