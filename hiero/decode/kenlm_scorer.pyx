"""Scores phrases with a model of the `kenlm` package, which can only extend a context by one word.

Its answers are cached, so the GIL is taken once for each distinct question. A phrase's right state is KenLM's own.
Its left state is its words up to and including the first whose n-gram is not in the model: no word before the phrase
can change the score of a later one.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot
from hiero.decode.feature cimport Phrase, Scorer

from hiero.corpus.vocabulary import SENTENCE_START
from hiero.lm.arpa import arpa_spelling

cdef enum:
    EMPTY, AFTER_START  # the first left states, and the first right states
    START_WORD = 0
    MAX_STEPS = 1 << 20  # cached from earlier sentences


cdef struct Step:  # KenLM's answer for a right state and a word
    float score
    int32_t length  # of the n-gram that it found
    uint32_t right


cdef struct Left:
    uint32_t shorter  # the state without the last word
    int32_t word
    int32_t length
    bint closed  # whether later words stay out of it
    float score  # of its words, with nothing before them
    uint32_t right  # after them


@cython.final
cdef class KenlmScorer(Scorer):
    cdef object model, new_state
    cdef int32_t context_length
    cdef list vocabularies, spellings, rights
    cdef dict word_numbers, right_numbers
    cdef HashMap words, step_numbers, left_numbers
    cdef vector[Step] steps
    cdef vector[Left] lefts
    cdef vector[uint32_t] pending

    def __cinit__(self, model, new_state):
        self.model, self.new_state, self.context_length = model, new_state, model.order - 1
        self.forget()

    def __dealloc__(self):
        map_free(&self.words)
        map_free(&self.step_numbers)
        map_free(&self.left_numbers)

    cdef int forget(self) except -1:
        self.rights = [self.new_state(), self.new_state()]
        self.model.NullContextWrite(self.rights[EMPTY])
        self.model.BeginSentenceWrite(self.rights[AFTER_START])
        self.right_numbers = {self.rights[EMPTY]: EMPTY}
        self.spellings, self.word_numbers = [None], {SENTENCE_START: START_WORD}
        self.lefts = [Left(EMPTY, 0, 0, False, 0, EMPTY), Left(EMPTY, 0, 0, True, 0, AFTER_START)]
        self.steps.clear()
        map_free(&self.step_numbers)
        map_free(&self.left_numbers)
        return 0

    cdef int begin(self, list vocabularies) except -1:
        self.vocabularies = vocabularies
        map_free(&self.words)
        return self.forget() if self.steps.size() > MAX_STEPS else 0

    cdef int64_t learn_word(self, int32_t table, int32_t word) except -1 with gil:
        text = self.vocabularies[table][word]
        if text not in self.word_numbers:
            self.spellings.append(arpa_spelling(text))
            self.word_numbers[text] = len(self.spellings) - 1
        map_slot(&self.words, pair_key(table, word))[0] = self.word_numbers[text]
        return self.word_numbers[text]

    cdef int64_t learn_step(self, uint32_t right, int32_t word) except -1 with gil:
        state = self.new_state()
        answer = self.model.BaseFullScore(self.rights[right], self.spellings[word], state)
        cdef Py_ssize_t number = self.right_numbers.setdefault(state, len(self.rights))
        if number == len(self.rights):
            self.rights.append(state)
        self.steps.push_back(Step(answer.log_prob, answer.ngram_length, number))
        map_slot(&self.step_numbers, pair_key(right, word))[0] = self.steps.size() - 1
        return self.steps.size() - 1

    cdef int advance(self, uint32_t* left, uint32_t* right, int32_t word, float* score) except -1 nogil:
        """Add a word to the end of a phrase."""
        cdef int64_t number = map_get(&self.step_numbers, pair_key(right[0], word))
        if number == ABSENT:
            number = self.learn_step(right[0], word)
        cdef Step step = self.steps[number]
        cdef Left old = self.lefts[left[0]]
        score[0] += step.score
        right[0] = step.right
        if old.closed:
            return 0
        cdef int32_t length = old.length + 1
        cdef bint closed = step.length < length or length >= self.context_length
        cdef int64_t* longer = map_slot(&self.left_numbers, pair_key(left[0], word))
        if longer[0] == ABSENT:
            longer[0] = self.lefts.size()
            self.lefts.push_back(Left(left[0], word, length, closed, old.score + step.score, step.right))
        left[0] = longer[0]
        return 0

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        cdef int64_t number = map_get(&self.words, pair_key(table, word))
        if number == ABSENT:
            number = self.learn_word(table, word)
        cdef uint32_t left = AFTER_START if number == START_WORD else EMPTY
        cdef uint32_t right = left
        phrase.score = 0
        if number != START_WORD:
            self.advance(&left, &right, number, &phrase.score)
        phrase.state = <uint64_t>left << 32 | right
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef uint32_t left = phrase.state >> 32, right = <uint32_t>phrase.state, prefix = following >> 32
        cdef Left done = self.lefts[prefix]
        cdef bint keeps_right = done.closed
        cdef float score = 0
        self.pending.clear()
        while prefix > AFTER_START:
            self.pending.push_back(prefix)
            prefix = self.lefts[prefix].shorter
        while not self.pending.empty():
            done = self.lefts[self.pending.back()]
            self.pending.pop_back()
            self.advance(&left, &right, done.word, &score)
            if right == done.right and self.lefts[left].closed:  # the first phrase is out of sight from here on
                keeps_right = True
                break
        phrase.score += score - done.score
        phrase.state = <uint64_t>left << 32 | (<uint32_t>following if keeps_right else right)
        return 0
