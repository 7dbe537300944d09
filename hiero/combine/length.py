"""The weight that sets the output's length."""

from collections.abc import Callable, Sequence

import numpy as np

from hiero.combine.search import SCALED_WORDS, Sentence
from hiero.tune.bleu import LENGTH, REFERENCE_LENGTH, STATISTICS
from hiero.tune.length import AIM, LengthControl
from hiero.tune.pool import Decoded

FEWEST_WORDS = 500  # with fewer, a ratio of lengths or of scores says nothing

_SLOPE = 0.2  # of the length's logarithm against the weight

Weights = dict[str, float]


def with_length(decode: Callable[[Weights], Sequence[Decoded]], weights: Weights) -> Weights:
    """Weights that give the length that the tuner aims at."""
    control = LengthControl(decode, slice(None), SCALED_WORDS, _SLOPE)
    control.bias = 0  # its sample is the whole set
    return control.corrected(weights)


def with_length_of_inputs(sample: Sequence[Sentence], weights: Weights) -> Weights:
    """For want of references. No fixed weight would do: the fewer the systems, the more one vote is worth."""
    sample = [sentence for sentence in sample if len(sentence.networks.values)]
    usual = sum(float(np.median(sentence.inputs.lengths)) for sentence in sample)

    def decode(weights: Weights) -> list[Decoded]:
        totals = np.zeros((1, STATISTICS))
        totals[:, LENGTH] = sum(len(sentence.rank(weights).lines[0]) for sentence in sample)
        totals[:, REFERENCE_LENGTH] = usual / AIM
        return [Decoded(np.zeros((1, 0)), totals, totals[0])]

    return with_length(decode, weights) if usual >= FEWEST_WORDS else weights
