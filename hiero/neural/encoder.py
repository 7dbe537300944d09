"""Dilated convolutions with residual connections: each word's vector takes in 16 words on either side."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.neural.choices import VECTOR_WIDTH

Floats = NDArray[np.float32]

DILATIONS = (1, 2, 4, 8, 1)
LAYER_SHAPE = (3 * VECTOR_WIDTH + 1, VECTOR_WIDTH)  # for the word before, the word, the word after; then a bias
_BEFORE, _SELF, _AFTER = (slice(part * VECTOR_WIDTH, (part + 1) * VECTOR_WIDTH) for part in range(3))


class Pass(NamedTuple):
    """What one layer saw and did."""

    inputs: Floats
    active: NDArray[np.bool_]
    apart: NDArray[np.intp]  # the words whose partner, a dilation later, is in another sentence


def encode(layers: Floats, words: Floats, sentences: NDArray[np.intp] | None = None) -> tuple[Floats, list[Pass]]:
    """The words' vectors in context. If they are of several sentences, `sentences` has each word's number."""
    passes = []
    for layer, step in zip(layers, DILATIONS, strict=True):
        inputs = np.empty((len(words), len(layer)), np.float32)
        inputs[:step, _BEFORE], inputs[step:, _BEFORE] = 0, words[:-step]
        inputs[-step:, _AFTER], inputs[:-step, _AFTER] = 0, words[step:]
        inputs[:, _SELF], inputs[:, -1] = words, 1
        apart = np.flatnonzero(False if sentences is None else sentences[step:] != sentences[:-step])
        inputs[apart + step, _BEFORE] = inputs[apart, _AFTER] = 0
        added = inputs @ layer
        passes.append(Pass(inputs, added > 0, apart))
        added *= passes[-1].active
        words = np.add(words, added, out=added)
    return words, passes


def normalise(vectors: Floats) -> Floats:
    """Scale each vector to a mean square of about 1, in place, and return the factors."""
    factors: Floats = (np.einsum("ij,ij->i", vectors, vectors)[:, None] / VECTOR_WIDTH + 1e-3) ** -0.5
    vectors *= factors
    return factors


def encoder_gradients(layers: Floats, passes: Sequence[Pass], gradient: Floats) -> tuple[Floats, Floats]:
    """From the gradient for the output, which is overwritten, those for the layers and for the input."""
    for_layers = np.empty_like(layers)
    for number in reversed(range(len(layers))):
        (inputs, active, apart), step = passes[number], DILATIONS[number]
        inner = gradient * active
        np.matmul(inputs.T, inner, out=for_layers[number])
        spread = inner @ layers[number, :-1].T
        spread[apart + step, _BEFORE] = spread[apart, _AFTER] = 0
        gradient += spread[:, _SELF]
        gradient[:-step] += spread[step:, _BEFORE]
        gradient[step:] += spread[:-step, _AFTER]
    return for_layers, gradient
