# A hidden layer over two source words. It answers whether they swap, and whether they are the ends of a phrase.
#
# Its input is the sum of a vector of the first word, one of the last, one of each word after the first, and one of
# their distance.

from hiero.neural.vectors cimport add_scaled, dot

cdef enum:
    REACH = 32  # words in the longest span that is judged
    HIDDEN = 48
    FIRST = 0  # where each of a word's three vectors starts
    LAST = HIDDEN
    PASSED = 2 * HIDDEN
    SWAP = 0  # the answers
    PHRASE = 1
    ANSWERS = 2


cdef struct Layer:
    float[REACH][HIDDEN] distances
    float[ANSWERS][HIDDEN] outputs


cdef struct Verdict:
    float[HIDDEN] hidden
    float[ANSWERS] log_odds


cdef inline void judge_from(const Layer* layer, const float* words, int count, Verdict* verdicts) noexcept nogil:
    """Pair the first of `count` words, which are at most REACH, with each later one. Verdicts are by distance."""
    cdef float[HIDDEN] running
    cdef const float* word
    cdef float* hidden
    cdef int distance, i
    for i in range(HIDDEN):
        running[i] = words[FIRST + i]
    for distance in range(1, count):
        word, hidden = words + 3 * HIDDEN * distance, verdicts[distance].hidden
        add_scaled(running, word + PASSED, 0.25, HIDDEN)
        for i in range(HIDDEN):
            hidden[i] = running[i] + word[LAST + i] + layer.distances[distance][i]
        for i in range(HIDDEN):
            hidden[i] = hidden[i] if hidden[i] > 0 else 0
        for i in range(ANSWERS):
            verdicts[distance].log_odds[i] = dot(hidden, layer.outputs[i], HIDDEN)
