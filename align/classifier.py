"""The probability that people would make a link: the mean of a few small neural networks, each trained on most of the
gold pairs. Each pair can then be judged by a network that has not seen it, which is what later tuning needs.
"""

import warnings
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align.features import IDENTITIES, LinkFeatures
from align.gold import Examples
from align.links import contains, hardened, row_numbers
from hiero.core.errors import HieroError

NETWORKS = 4
HIDDEN_UNITS = 48
_UPDATES = 2500
_BATCH = 256
_DECAY = 600.0
_RATE = 0.004
_IDENTITY_SCALE = 1.0

Floats = NDArray[np.float32]


class LinkClassifier(NamedTuple):
    """Each array has one entry for each network."""

    dense_weights: Floats
    identity_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats

    @classmethod
    def train(cls, examples: Examples, features: LinkFeatures, seed: int) -> tuple[Self, Floats]:
        """The classifier, and the probability of each candidate under the network that did not see it."""
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.neural_network import MLPClassifier

        candidates = hardened(features.links)
        sure, possible = contains(candidates, examples.sure), contains(candidates, examples.possible)
        folds = row_numbers(candidates) % NETWORKS
        width = features.dense.shape[1]
        inputs = np.pad(features.dense, ((0, 0), (0, 2 * IDENTITIES)))
        np.put_along_axis(inputs, width + features.identities, _IDENTITY_SCALE, 1)
        networks = []
        for fold in range(NETWORKS):
            seen = (folds != fold) & (sure | ~possible)  # a merely possible link is neither right nor wrong
            count = int(seen.sum())
            if len(np.unique(sure[seen])) < 2:
                raise HieroError(
                    "The gold links leave nothing to learn: all of the likely links are right, or none. "
                    "Check that they count from 0 with the source first, or give more pairs."
                )
            batch = min(_BATCH, count)
            network = MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=_DECAY * batch / count / 256,
                batch_size=batch,
                learning_rate_init=_RATE,
                max_iter=int(np.clip(_UPDATES * batch // count, 10, 100)),
                random_state=(seed + fold) % 2**32,
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                network.fit(inputs[seen], sure[seen])
            (hidden, output), biases = network.coefs_, network.intercepts_
            networks.append((hidden[:width], _IDENTITY_SCALE * hidden[width:], biases[0], output[:, 0], biases[1][0]))
        trained = cls(*(np.array(arrays, np.float32) for arrays in zip(*networks, strict=True)))
        return trained, trained._opinions(features)[folds, np.arange(len(folds))]

    def _opinions(self, features: LinkFeatures) -> Floats:
        logits = []
        for dense, identities, biases, output, bias in zip(*self, strict=True):
            hidden = features.dense @ dense
            hidden += (identities + biases).take(features.identities[:, 0], 0)
            hidden += identities.take(features.identities[:, 1], 0)
            logits.append(np.maximum(hidden, 0, out=hidden) @ output + bias)
        return (1 + np.tanh(np.array(logits) / 2)) / 2

    def probabilities(self, features: LinkFeatures) -> Floats:
        return self._opinions(features).mean(0)
