"""The n-grams that many translations of one sentence share with its references, as BLEU and chrF count them."""

from libc.stdint cimport int32_t, int64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot

import numpy as np


cdef struct Ngram:
    int32_t allowed  # the most times that one reference holds it
    int32_t used
    int64_t user  # the sentence that `used` counts for


cdef inline int32_t use(Ngram* ngram, int64_t sentence) noexcept nogil:
    ngram.used = ngram.used + 1 if ngram.user == sentence else 1
    ngram.user = sentence
    return ngram.used


cdef int add_reference(
    HashMap* trie, vector[Ngram]& ngrams, const int32_t* words, int64_t length, int64_t order, int64_t sentence
) except -1 nogil:
    cdef int64_t start, i, node
    cdef int64_t* slot
    for start in range(length):
        node = ABSENT
        for i in range(start, min(start + order, length)):
            slot = map_slot(trie, pair_key(node + 1, words[i]))
            if slot[0] == ABSENT:
                slot[0] = ngrams.size()
                ngrams.push_back(Ngram(0, 0, sentence))
            node = slot[0]
            ngrams[node].allowed = max(use(&ngrams[node], sentence), ngrams[node].allowed)
    return 0


cdef void count_matches(
    const HashMap* trie,
    vector[Ngram]& ngrams,
    const int32_t* words,
    int64_t length,
    int64_t order,
    int64_t sentence,
    int32_t* matches,
) noexcept nogil:
    cdef int64_t start, i, node
    for start in range(length):
        node = ABSENT
        for i in range(start, min(start + order, length)):
            node = map_get(trie, pair_key(node + 1, words[i]))
            if node == ABSENT:
                break
            matches[i - start] += use(&ngrams[node], sentence) <= ngrams[node].allowed


def ngram_matches(translations, references, int64_t order):
    """A row for each translation, and a column for each n up to `order`. Both arguments are Ragged ids."""
    cdef const int32_t[::1] words = translations.values, reference_words = references.values
    cdef const int64_t[::1] offsets = translations.offsets, reference_offsets = references.offsets
    result = np.zeros((len(translations), order), np.int32)
    cdef int32_t[:, ::1] rows = result
    cdef HashMap trie = HashMap(NULL, 0, 0)
    cdef vector[Ngram] ngrams
    cdef int64_t i, length
    try:
        with nogil:
            for i in range(reference_offsets.shape[0] - 1):
                length = reference_offsets[i + 1] - reference_offsets[i]
                add_reference(&trie, ngrams, &reference_words[reference_offsets[i]], length, order, -1 - i)
            for i in range(rows.shape[0]):
                count_matches(&trie, ngrams, &words[offsets[i]], offsets[i + 1] - offsets[i], order, i, &rows[i, 0])
    finally:
        map_free(&trie)
    return result
