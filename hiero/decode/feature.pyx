"""The interface of stateful features (see feature.pxd), and a way to write one in Python."""

cimport cython
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from hiero.core.hashing cimport pair_key
from hiero.core.hashmap cimport ABSENT, HashMap, map_free, map_get, map_slot


cdef class Scorer:
    """One thread's working copy of a feature."""

    cdef int prepare(self, tables) except -1:
        """Learn the system's rule tables, once."""
        return 0

    cdef int begin(self, list vocabularies) except -1:
        """Start a sentence, given the target words of each rule table."""
        return 0

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        """Set `phrase` to one word."""
        phrase[0] = Phrase(0, 0)
        return 0

    cdef int rule(self, int32_t table, const Rule* rule, uint64_t* runs, float* score) except -1 nogil:
        """Change what a rule's words have given: the state of each run of them, and their score."""
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        """Extend `phrase`, adding only the correction to its score. Neither state is 0."""
        return 0


@cython.final
cdef class PythonScorer(Scorer):
    """Calls `feature.word(text)` and `feature.join(state, state)`, once a sentence for each distinct question.

    Both return a state, which is any hashable object, and a score.
    """

    cdef object feature
    cdef list vocabularies, states
    cdef dict state_numbers
    cdef HashMap words, joins  # to positions in `answers`
    cdef vector[Phrase] answers

    def __cinit__(self, feature):
        if feature.lasting_states:
            raise ValueError("a feature written in Python renumbers its states in each sentence, so they cannot last")
        self.feature = feature

    def __dealloc__(self):
        map_free(&self.words)
        map_free(&self.joins)

    cdef int begin(self, list vocabularies) except -1:
        self.vocabularies, self.states, self.state_numbers = vocabularies, [None], {}
        map_free(&self.words)
        map_free(&self.joins)
        self.answers.clear()
        return 0

    cdef int64_t remember(self, HashMap* questions, uint64_t key, tuple answer) except -1:
        state, score = answer
        if self.state_numbers.setdefault(state, len(self.states)) == len(self.states):
            self.states.append(state)
        self.answers.push_back(Phrase(self.state_numbers[state], score))
        map_slot(questions, key)[0] = self.answers.size() - 1
        return self.answers.size() - 1

    cdef int word(self, int32_t table, int32_t word, Phrase* phrase) except -1 nogil:
        cdef uint64_t key = pair_key(table, word)
        cdef int64_t answer = map_get(&self.words, key)
        if answer == ABSENT:
            with gil:
                answer = self.remember(&self.words, key, self.feature.word(self.vocabularies[table][word]))
        phrase[0] = self.answers[answer]
        return 0

    cdef int join(self, Phrase* phrase, uint64_t following) except -1 nogil:
        cdef uint64_t key = pair_key(phrase.state, following)
        cdef int64_t answer = map_get(&self.joins, key)
        if answer == ABSENT:
            with gil:
                joined = self.feature.join(self.states[phrase.state], self.states[following])
                answer = self.remember(&self.joins, key, joined)
        phrase.state = self.answers[answer].state
        phrase.score += self.answers[answer].score
        return 0
