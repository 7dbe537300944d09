"""The gradient of the pair layer, which pairs.pxd describes."""

from libc.math cimport expf, logf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t

import numpy as np

LAYER_SHAPE = (REACH + ANSWERS, HIDDEN)
WORD_WIDTH = 3 * HIDDEN


def pair_gradients(
    const float[:, ::1] layer,
    const float[:, ::1] words,
    const int64_t[::1] starts,
    const int32_t[::1] places,
    const uint32_t[::1] phrases,
):
    """The log-likelihood of some sentences' labels, and its gradients for `layer` and `words`."""
    layer_gradient, words_gradient = np.zeros_like(layer), np.zeros_like(words)
    cdef float[:, ::1] layer_view = layer_gradient, words_view = words_gradient
    cdef const Layer* weights = <const Layer*>&layer[0, 0]
    cdef Layer* gradient = <Layer*>&layer_view[0, 0]
    cdef Verdict[REACH] verdicts
    cdef float[HIDDEN] inner, running
    cdef float[ANSWERS] errors
    cdef bint[ANSWERS] truths
    cdef float weight, chance
    cdef double likelihood = 0
    cdef Py_ssize_t sentence, first
    cdef int count, distance, i
    with nogil:
        for sentence in range(starts.shape[0] - 1):
            for first in range(starts[sentence], starts[sentence + 1]):
                count = min(starts[sentence + 1] - first, <Py_ssize_t>REACH)
                judge_from(weights, &words[first, 0], count, verdicts)
                for i in range(HIDDEN):
                    running[i] = 0
                for distance in range(count - 1, 0, -1):
                    weight = 0.5 / sqrtf(distance)  # far pairs are many, and say much the same
                    truths[SWAP] = places[first + distance] < places[first]
                    truths[PHRASE] = phrases[first] >> distance & 1
                    for i in range(ANSWERS):
                        chance = 1 / (1 + expf(-verdicts[distance].log_odds[i]))
                        errors[i] = weight * (truths[i] - chance)
                        likelihood += weight * logf(max(chance if truths[i] else 1 - chance, <float>1e-7))
                        add_scaled(gradient.outputs[i], verdicts[distance].hidden, errors[i], HIDDEN)
                    for i in range(HIDDEN):
                        inner[i] = errors[SWAP] * weights.outputs[SWAP][i] + errors[PHRASE] * weights.outputs[PHRASE][i]
                    for i in range(HIDDEN):
                        inner[i] = inner[i] if verdicts[distance].hidden[i] > 0 else 0
                    add_scaled(running, inner, 1, HIDDEN)
                    add_scaled(gradient.distances[distance], inner, 1, HIDDEN)
                    add_scaled(&words_view[first + distance, LAST], inner, 1, HIDDEN)
                    add_scaled(&words_view[first + distance, PASSED], running, 0.25, HIDDEN)
                add_scaled(&words_view[first, FIRST], running, 1, HIDDEN)
    return likelihood, layer_gradient, words_gradient
