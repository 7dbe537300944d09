"""Training the tables of vectors: those of the choices, which choices.pxd describes, and those of the source words."""

from libc.math cimport fabsf
from libc.stdint cimport int64_t, uint8_t

from hiero.neural.vectors cimport Table, add_scaled, ascend

import numpy as np

CHOICE = np.dtype([("log_frequency", np.float32), ("rows", np.int32, CHOICE_ROWS)])
CHOICE_LIMIT, RARE_CHOICES_ROW, VECTOR_WIDTH = MOST_CHOICES, LENGTHS, WIDTH
cdef float NEGLIGIBLE = 0.003


def learn_choices(
    float[:, ::1] rows,
    float[::1] wear,
    float rate,
    all_choices,
    const int64_t[::1] firsts,
    const int64_t[::1] ends,
    const int64_t[::1] made,
    const float[:, ::1] words,
):
    """Word i made the choice `made[i]` among `firsts[i]:ends[i]`. Return the gain in log-likelihood from context,
    and the gradient for `words`."""
    gradient = np.zeros_like(words)
    cdef float[:, ::1] view = gradient
    cdef const uint8_t[::1] cells = all_choices.view(np.uint8)
    cdef const Choice* choices
    cdef Table table = Table(&rows[0, 0], &wear[0], rate)
    cdef float[MOST_CHOICES] errors
    cdef float square
    cdef double gain = 0
    cdef Py_ssize_t word, i, k, count, right
    cdef int32_t row
    with nogil:
        for word in range(words.shape[0]):
            count, right = ends[word] - firsts[word], made[word] - firsts[word]
            if count < 2:
                continue
            choices = <const Choice*>&cells[0] + firsts[word]
            weigh_choices(table.rows, choices, count, &words[word, 0], errors)
            gain += logf(max(errors[right], <float>1e-7)) - choices[right].log_frequency
            errors[right] -= 1
            square = dot(&words[word, 0], &words[word, 0], WIDTH) / WIDTH
            for i in range(count):
                if fabsf(errors[i]) > NEGLIGIBLE:
                    for k in range(CHOICE_ROWS):
                        row = choices[i].rows[k]
                        if row >= 0:
                            add_scaled(&view[word, 0], &rows[row, 0], -errors[i], WIDTH)
                            ascend(table, row, &words[word, 0], square, -errors[i])
    return gain, gradient


def learn_rows(float[:, ::1] rows, float[::1] wear, float rate, const int32_t[:, ::1] bags, const float[:, ::1] words):
    """Follow the gradient for each word's vector, which is the sum of the rows in its bag."""
    cdef Table table = Table(&rows[0, 0], &wear[0], rate)
    cdef Py_ssize_t word, k
    cdef float square
    with nogil:
        for word in range(bags.shape[0]):
            square = dot(&words[word, 0], &words[word, 0], WIDTH) / WIDTH
            for k in range(bags.shape[1]):
                ascend(table, bags[word, k], &words[word, 0], square, 1)
