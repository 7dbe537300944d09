# Choosing a source word's translation among those that training saw for it.
#
# A choice's probability is its relative frequency times exp(its score), normalised. The score is the product of the
# word's vector in context with the sum of some rows: one for the number of target words, and for each of those, its
# own and its ending's. So the network learns only what context changes, and can score a choice that it never saw.

from libc.math cimport INFINITY, expf, logf
from libc.stdint cimport int32_t

from hiero.neural.vectors cimport WIDTH, dot

cdef enum:
    MOST_CHOICES = 32
    CHOICE_ROWS = 7
    LENGTHS = 4  # rows 0 to 3 are for the number of target words; the next is for all the rare choices together


cdef struct Choice:
    float log_frequency
    int32_t[CHOICE_ROWS] rows  # padded with -1


cdef inline float weigh_choices(
    const float* rows, const Choice* choices, int count, const float* word, float* chances
) noexcept nogil:
    """Fill in the probabilities of one or more choices, and return the log of what normalises them."""
    cdef float top = -INFINITY, total = 0
    cdef int i, k
    for i in range(count):
        chances[i] = choices[i].log_frequency
        for k in range(CHOICE_ROWS):
            if choices[i].rows[k] >= 0:
                chances[i] += dot(word, rows + <size_t>choices[i].rows[k] * WIDTH, WIDTH)
        top = max(top, chances[i])
    for i in range(count):
        chances[i] = expf(chances[i] - top)
        total += chances[i]
    for i in range(count):
        chances[i] /= total
    return top + logf(total)
