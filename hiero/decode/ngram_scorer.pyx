"""An n-gram language model as a stateful feature."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy
from libcpp.vector cimport vector

from hiero.core.memory cimport allocate_zeroed
from hiero.decode.feature cimport Phrase, Scorer
from hiero.lm.states cimport JoinCache, State, word_state
from hiero.lm.states cimport join as join_states
from hiero.lm.table cimport LanguageModel

from hiero.corpus.vocabulary import Vocabulary


cdef inline State unpacked(uint64_t bits) noexcept nogil:
    cdef State state
    memcpy(&state, &bits, 8)
    return state


@cython.final
cdef class NgramScorer(Scorer):
    """`model_ids(vocabulary)` gives the model's id of each word, or -1."""

    cdef LanguageModel model
    cdef object model_ids
    cdef list id_arrays
    cdef vector[const int32_t*] ids
    cdef JoinCache* cache

    def __cinit__(self, LanguageModel model not None, model_ids):
        self.model, self.model_ids = model, model_ids
        self.cache = <JoinCache*>allocate_zeroed(1, sizeof(JoinCache))

    def __dealloc__(self):
        free(self.cache)

    cdef int begin(self, list vocabularies) except -1:
        cdef const int32_t[::1] ids
        self.id_arrays = [self.model_ids(words) for words in vocabularies]
        self.ids.clear()
        for ids, words in zip(self.id_arrays, vocabularies):
            if len(ids) < len(words):
                raise ValueError("model_ids must give an id for each word")
            self.ids.push_back(&ids[0])
        return 0

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        cdef State state
        phrase.score = word_state(&self.model.table, max(self.ids[table][word], 0), &state)  # 0 is the unknown word
        memcpy(&phrase.state, &state, 8)
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef State state
        cdef State first = unpacked(phrase.state)
        phrase.score += join_states(&self.model.table, self.cache, first, unpacked(following), &state)
        memcpy(&phrase.state, &state, 8)
        return 0

    def word_scores(self, words):
        """Of each word, after those before it."""
        cdef Phrase prefix = Phrase(0, 0), word
        vocabulary, scores = Vocabulary(dict.fromkeys(words)), []
        self.begin([vocabulary])
        for place, text in enumerate(words):
            self.word(0, vocabulary.find(text), &word)
            prefix = Phrase(prefix.state if place else word.state, word.score)
            if place:
                self.join(&prefix, word.state)
            scores.append(prefix.score)
        return scores
