"""The packed language model: its file, and scoring from Python."""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t, uintptr_t
from libc.stdlib cimport free

from hiero.core.memory cimport allocate_zeroed
from hiero.corpus.vocabulary cimport Vocabulary
from hiero.lm.states cimport JoinCache, State, join, word_state

from types import MappingProxyType

import numpy as np

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START, UNKNOWN_WORD

FORMAT = Format("language model", 1)
MAX_ORDER = ORDER_LIMIT
MAX_NGRAMS = ID_BITS - 1
REST_STEP = 1.0 / REST_STEPS
MARKERS = (UNKNOWN_WORD, SENTENCE_START, SENTENCE_END)  # the first words of every model
ARRAY_TYPES = {"entries": np.uint32, "top": np.uint32, "buckets": np.uint32, "rest": np.int8}
ENTRY_FIELDS, TOP_FIELDS, BUCKET_FIELDS = 5, 3, 4


def bucket_count(ngram_count):
    return ngram_count // 6 + 1


@cython.final
cdef class LanguageModel:
    """A backoff n-gram model. It never changes, so threads can share it. All scores are log10."""

    def __cinit__(self, Vocabulary words not None, counts, arrays, stored=None):
        self.words, self.counts, self.arrays, self.stored = words, tuple(counts), MappingProxyType(dict(arrays)), stored
        counts = self.counts
        if not 1 <= len(counts) <= MAX_ORDER or any(type(count) is not int or count < 0 for count in counts):
            raise ValueError("the n-gram counts are unreadable")
        if sum(counts) > MAX_NGRAMS or counts[0] != len(words) or counts[0] < 3 or words.decode(range(3)) != [*MARKERS]:
            raise ValueError("the word list does not fit the n-gram counts")
        self.order = self.table.order = len(counts)
        self.table.word_count = counts[0]
        self.table.word_bits = counts[0].bit_length()
        self.table.word_mask = (1U << self.table.word_bits) - 1
        self.table.last_id = counts[0] + sum(counts[1:self.order - 1])
        self.table.rest = <const int8_t*>self.address("rest", np.int8, self.table.last_id + 1)
        self.table.entries = <const Entry*>self.address("entries", np.uint32, (self.table.last_id + 1) * ENTRY_FIELDS)
        bucket_fields = sum([bucket_count(count) + 1 for count in counts[1:]]) * BUCKET_FIELDS
        cdef const Bucket* buckets = <const Bucket*>self.address("buckets", np.uint32, bucket_fields)
        top_count = counts[self.order - 1] if self.order > 1 else 0
        cdef const void* top = self.address("top", np.uint32, top_count * TOP_FIELDS)
        cdef Order* order
        cdef int length
        self.table.orders[1].first_id = 1
        for length in range(2, self.order + 1):
            order = &self.table.orders[length]
            order.count, order.first_id = counts[length - 1], 1 + sum(counts[:length - 1])
            order.buckets, order.bucket_count = buckets, bucket_count(order.count)
            buckets += order.bucket_count + 1
            if length < self.order:
                order.fields, order.width = <const uint32_t*>&self.table.entries[order.first_id], ENTRY_FIELDS
            else:
                order.fields, order.width = <const uint32_t*>top, TOP_FIELDS

    cdef const void* address(self, str name, dtype, size_t size) except? NULL:
        array = self.arrays[name]
        if type(array) is not np.ndarray or array.dtype != dtype or array.size != size or not array.flags.c_contiguous:
            raise ValueError(f"the array {name!r} does not fit the n-gram counts")
        return <const void*><uintptr_t>array.ctypes.data

    @staticmethod
    def load(path):
        """Map a packed file into memory."""
        stored = ArrayFile(path, FORMAT)
        arrays = {name: stored.array(name, dtype) for name, dtype in ARRAY_TYPES.items()}
        try:
            return LanguageModel(Vocabulary.load(stored, "words"), stored.setting("counts", list), arrays, stored)
        except ValueError as error:
            raise DamagedFileError(path, str(error)) from None

    def save(self, path):
        words = self.words
        if len(words) > self.counts[0]:  # a caller has added words, which the table does not know
            words = Vocabulary(words.decode(range(self.counts[0])))
        write_arrays(path, FORMAT, {"words": words.to_array(), **self.arrays}, {"counts": self.counts})

    def preload(self):
        """Bring the whole table into memory, so that look-ups do not wait for the disk."""
        if self.stored is not None:
            self.stored.preload()

    def verify(self):
        """Raise if the packed file has changed since it was written."""
        if self.stored is not None:
            self.stored.verify()

    def score(self, words):
        """The score of a sentence, given as a list of words, with its start and end."""
        if isinstance(words, str):
            raise TypeError("give a list of words, not one string")
        return float(self.score_sentences(Ragged.from_rows([[self.words.find(word) for word in words]]))[0])

    def score_sentences(self, sentences):
        """The score of each row of ids from `self.words`. Any other id is the unknown word."""
        cdef const int32_t[::1] words = np.ascontiguousarray(sentences.values, np.int32)
        cdef const int64_t[::1] offsets = np.ascontiguousarray(sentences.offsets, np.int64).clip(0, len(words))
        result = np.zeros(len(offsets) - 1)
        cdef double[::1] scores = result
        cdef JoinCache* cache = <JoinCache*>allocate_zeroed(1, sizeof(JoinCache))
        cdef State state, word
        cdef int64_t row, i
        with nogil:
            for row in range(scores.shape[0]):
                word_state(&self.table, START_ID, &state)
                for i in range(offsets[row], offsets[row + 1] + 1):
                    scores[row] += word_state(&self.table, words[i] if i < offsets[row + 1] else END_ID, &word)
                    scores[row] += join(&self.table, cache, state, word, &state)
        free(cache)
        return result


@cython.final
cdef class PhraseScorer:
    """The operations that search uses. A state is a pair of integers, and (0, 0) is the empty phrase."""

    cdef LanguageModel model
    cdef JoinCache cache

    def __cinit__(self, LanguageModel model not None):
        self.model = model

    def word(self, str word):
        """The score and the state of a one-word phrase."""
        cdef State state
        cdef float score = word_state(&self.model.table, self.model.words.find(word), &state)
        return score, (state.left, state.right)

    def join(self, first, second):
        """What to add to the scores of two phrases when one follows the other, and the state of both."""
        cdef State a, b, both
        a.left, a.right = first
        b.left, b.right = second
        cdef float correction = join(&self.model.table, &self.cache, a, b, &both)
        return correction, (both.left, both.right)
