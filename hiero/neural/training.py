"""Training the network on a word-aligned corpus, by gradient ascent on one core."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hiero.core.progress import Progress
from hiero.core.ragged import Ragged, offsets_of
from hiero.corpus.parallel import ParallelCorpus
from hiero.neural.choices import RARE_CHOICES_ROW, VECTOR_WIDTH, learn_choices, learn_rows
from hiero.neural.encoder import Floats, encode, encoder_gradients, normalise
from hiero.neural.examples import label_words
from hiero.neural.inventory import FIRST_WORD_ROW, UNKNOWN_ROW, common_words, source_bags, take_inventory
from hiero.neural.network import LAYOUT, Network
from hiero.neural.pairs import pair_gradients

_BATCH_WORDS = 768
_DENSE_RATE, _SOURCE_RATE, _TARGET_RATE = 0.004, 0.05, 0.015
_SOURCE_WEAR, _TARGET_WEAR = 1e-3, 10.0
_HIDDEN_WORDS = 0.1  # the share that is shown as unknown
_DROPOUT = 0.1
_DECAY = 0.2


class _Adam:
    def __init__(self, weights: Floats) -> None:
        self.weights, self.mean, self.square, self.steps = weights, np.zeros_like(weights), np.zeros_like(weights), 0

    def ascend(self, gradient: Floats, rate: float) -> None:
        self.steps += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += 0.01 * (gradient * gradient + 1e-10 - self.square)
        self.weights *= 1 - rate * _DECAY
        self.weights += rate * (1 - 0.99**self.steps) * self.mean / np.sqrt(self.square)  # the factor warms it up


class Trainer:
    def __init__(self, corpus: ParallelCorpus, links: Ragged, seed: int) -> None:
        self.random, self.starts = np.random.default_rng(seed), corpus.source.offsets
        words = common_words(corpus.source.values, corpus.source_words)
        self.text, self.known = corpus.source.values, words.ids_of(corpus.source_words)
        self.bags = source_bags(self.known, corpus.source_words)
        translations, self.places, self.phrases = label_words(corpus, links)
        inventory = take_inventory(self.known[self.text], len(words), translations, corpus.target_words)
        self.made = inventory.made
        self.network = network = Network(
            words,
            corpus.target_words,
            source_vectors=self._noise((FIRST_WORD_ROW + len(words), VECTOR_WIDTH), 0.1),
            layers=self._noise(LAYOUT["layers"][1], 0.03),
            pair_inputs=self._noise(LAYOUT["pair_inputs"][1], 0.05),
            pair_layer=self._noise(LAYOUT["pair_layer"][1], 0.1),
            target_vectors=np.zeros(
                (inventory.target_rows.max(initial=RARE_CHOICES_ROW) + 1, VECTOR_WIDTH), np.float32
            ),
            target_rows=inventory.target_rows,
            choices=inventory.choices,
            choice_starts=inventory.starts,
        )
        self.source_wear = np.full(len(network.source_vectors), _SOURCE_WEAR, np.float32)
        self.target_wear = np.full(len(network.target_vectors), _TARGET_WEAR, np.float32)
        self.optimisers = [_Adam(weights) for weights in (network.layers, network.pair_inputs, network.pair_layer)]

    def _noise(self, shape: tuple[int, ...], size: float) -> Floats:
        return size * self.random.standard_normal(shape, np.float32)

    def batches(self, sentences: NDArray[np.int64]) -> Iterator[NDArray[np.int64]]:
        ends = np.cumsum(np.diff(self.starts)[sentences]) // _BATCH_WORDS
        for first, end in pairwise([0, *np.flatnonzero(np.diff(ends)) + 1, len(sentences)]):
            yield sentences[first:end]

    def step(self, sentences: NDArray[np.int64], pace: float) -> tuple[float, float]:
        """Learn from a batch, at this share of the full rates. Return the log-likelihoods of choices and of pairs."""
        network, lengths = self.network, self.starts[sentences + 1] - self.starts[sentences]
        starts, numbers = offsets_of(lengths), np.repeat(np.arange(len(sentences)), lengths)
        places = (self.starts[sentences] - starts[:-1])[numbers] + np.arange(starts[-1])
        known, bags = self.known[self.text[places]], self.bags[self.text[places]]
        inputs_kept = outputs_kept = np.ones((1, 1), np.float32)
        if pace:
            bags[self.random.random(len(bags)) < _HIDDEN_WORDS, 0] = UNKNOWN_ROW
            kept = self.random.integers(256, size=(2, len(bags), VECTOR_WIDTH), dtype=np.uint8) >= 256 * _DROPOUT
            inputs_kept, outputs_kept = kept * np.float32(1 / (1 - _DROPOUT))

        clean, passes = encode(network.layers, inputs_kept * network.source_vectors[bags.T].sum(axis=0), numbers)
        factors = normalise(clean)
        vectors = clean * outputs_kept
        firsts, ends = network.choice_starts[known], network.choice_starts[known + 1]  # no choices for -1
        gain, gradient = learn_choices(
            network.target_vectors,
            self.target_wear,
            pace * _TARGET_RATE,
            network.choices,
            firsts,
            ends,
            self.made[places],
            vectors,
        )
        likelihood, for_pair_layer, for_pair_words = pair_gradients(
            network.pair_layer, vectors @ network.pair_inputs, starts, self.places[places], self.phrases[places]
        )
        if pace:
            gradient += for_pair_words @ network.pair_inputs.T
            gradient *= outputs_kept
            gradient -= clean * (np.einsum("ij,ij->i", gradient, clean)[:, None] / VECTOR_WIDTH)
            for_layers, gradient = encoder_gradients(network.layers, passes, gradient * factors)
            learn_rows(network.source_vectors, self.source_wear, pace * _SOURCE_RATE, bags, gradient * inputs_kept)
            dense = (for_layers, vectors.T @ for_pair_words, for_pair_layer)
            for optimiser, dense_gradient in zip(self.optimisers, dense, strict=True):
                optimiser.ascend(dense_gradient, pace * _DENSE_RATE)
        return gain, likelihood

    def run(self, sentences: NDArray[np.int64], passes: float, progress: Progress) -> None:
        order = np.concatenate([self.random.permutation(sentences) for _ in range(int(np.ceil(passes)))])
        batches = list(self.batches(order[: int(passes * len(sentences))]))
        for done, batch in enumerate(batches):
            self.step(batch, min(1.5 * (1 - done / len(batches)), 1))
            progress(done + 1, len(batches))
