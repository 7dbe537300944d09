import random

import numpy as np
import pytest

from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.neural import encoder, pairs
from hiero.neural.examples import label_words


def noise(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def slope(function, point, gradient):
    """The measured and the predicted change along the gradient."""
    step = (0.01 * gradient / np.linalg.norm(gradient)).astype(np.float32)
    return (function(point + step) - function(point - step)) / 2, pytest.approx((gradient * step).sum(), rel=0.02)


LAYERS = 0.03 * noise(0, len(encoder.DILATIONS), *encoder.LAYER_SHAPE)
WORDS, SENTENCES = noise(1, 24, LAYERS.shape[2]), np.repeat([0, 1, 2], [3, 20, 1])


def test_the_encoder_s_gradients_match_differences():
    def value(layers, words):
        return (encoder.encode(layers, words, SENTENCES)[0] * noise(2, *WORDS.shape)).sum(dtype=np.float64)

    passes = encoder.encode(LAYERS, WORDS, SENTENCES)[1]
    for_layers, for_words = encoder.encoder_gradients(LAYERS, passes, noise(2, *WORDS.shape))
    measured, predicted = slope(lambda layers: value(layers, WORDS), LAYERS, for_layers)
    assert measured == predicted
    measured, predicted = slope(lambda words: value(LAYERS, words), WORDS, for_words)
    assert measured == predicted


def test_sentences_in_a_batch_do_not_see_each_other():
    apart = [encoder.encode(LAYERS, WORDS[number == SENTENCES])[0] for number in range(3)]
    np.testing.assert_allclose(encoder.encode(LAYERS, WORDS, SENTENCES)[0], np.concatenate(apart), atol=1e-4)


def test_the_pair_layer_s_gradients_match_differences():
    layer, words = 0.2 * noise(3, *pairs.LAYER_SHAPE), noise(4, 45, pairs.WORD_WIDTH)
    generator = np.random.default_rng(5)
    labels = (
        np.array([0, 5, 45]),
        generator.integers(9, size=45, dtype="i"),
        generator.integers(2**32, size=45, dtype="I"),
    )
    _, for_layer, for_words = pairs.pair_gradients(layer, words, *labels)
    measured, predicted = slope(lambda moved: pairs.pair_gradients(moved, words, *labels)[0], layer, for_layer)
    assert measured == predicted
    measured, predicted = slope(lambda moved: pairs.pair_gradients(layer, moved, *labels)[0], words, for_words)
    assert measured == predicted


@pytest.mark.parametrize("seed", range(30))
def test_labels_agree_with_their_definitions(seed):
    generator = random.Random(seed)
    size, target_size = generator.randint(1, 8), generator.randint(1, 8)
    links = sorted({(generator.randrange(size), generator.randrange(target_size)) for _ in range(size)})
    sides = (Ragged.from_rows([range(length)]) for length in (size, target_size))
    translations, places, phrases = label_words(
        ParallelCorpus(*sides, Vocabulary(), Vocabulary()), Ragged.from_rows([links], 2)
    )
    for word in range(size):
        linked = [j for i, j in links if i == word]
        assert translations[word, :3].tolist() == [*linked, -1, -1, -1][:3]
        guide = max((i for i, _ in links if i <= word), default=links[0][0])
        assert places[word] == min(j for i, j in links if i == guide)
        for last in range(word, size):
            inside = [j for i, j in links if word <= i <= last]
            fits = bool(inside) and all(word <= i <= last for i, j in links if min(inside) <= j <= max(inside))
            assert (phrases[word] >> (last - word) & 1) == fits
