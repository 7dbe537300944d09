import random
from itertools import combinations

import numpy as np
import pytest

from hiero.core.errors import HieroError
from hiero.decode import Decoder
from hiero.grammar import CorpusIndex, load_grammar
from hiero.grammar.lattice import Lattice
from hiero.neural.feature import NETWORK_WEIGHTS, NetworkFeature
from hiero.neural.network import Network

WEIGHTS = {"EgivenF": 0.3, "Rule": -0.1, **NETWORK_WEIGHTS}


@pytest.fixture(scope="module")
def rules(toy):
    return CorpusIndex.build(*toy).rule_source()


def decoder_for(rules, network, **options):
    return Decoder([rules], [], WEIGHTS, context=NetworkFeature(network), **options)


@pytest.mark.parametrize(("clue", "ending"), [("river", "Q P SHORE"), ("money", "P Q LENDER")])
def test_a_far_word_decides_translation_and_order(rules, network, clue, ending):
    words = f"{clue} w1 w5 w2 w7 w3 w9 w4 p q bank".split()
    assert decoder_for(rules, network, max_span=2).translate(words).text.endswith(ending)


def swap_odds(network, words):
    """The pair layer, written again in numpy."""
    known = np.array([network.source_words.find(word) for word in words], np.int32)
    first, last, passed = np.split(network.read(words, known)[1], 3, axis=1)
    return {
        (i, j): np.maximum(first[i] + last[j] + passed[i + 1 : j + 1].sum(0) / 4 + network.pair_layer[j - i], 0)
        @ network.pair_layer[-2]
        for i, j in combinations(range(len(words)), 2)
    }


def test_swap_features_sum_the_odds_of_the_pairs_that_the_output_swaps(tmp_path, network):
    words = ["river", "w1", "w2", "w3", "p", "q", "bank"]
    lines = [f"[X] ||| {word} ||| {word} ||| Rule=1 ||| 0-0" for word in words]
    lines += [f"[X] ||| [X,1] {word} [X,2] ||| [X,2] [X,1] {word} ||| Rule=1 ||| 1-2" for word in words]
    lines += [f"[X] ||| {word} [X,1] ||| [X,1] {word} ||| Rule=1 ||| 0-1" for word in words]
    (tmp_path / "grammar").write_text("\n".join(lines))
    odds = swap_odds(network, words)
    listed = decoder_for(load_grammar(tmp_path / "grammar"), network, pop_limit=0).nbest(words, 200, describe=200)
    assert len(listed.texts) == 200 and (np.diff(listed.scores) <= 1e-4).all()
    for translation in listed.translations:
        places = dict(translation.links)
        for name, distances in {"SwapNear": [1], "SwapMiddle": [2, 3, 4], "SwapFar": [5, 6]}.items():
            expected = sum(odd for (i, j), odd in odds.items() if j - i in distances and places[j] < places[i])
            assert translation.features[name] == pytest.approx(expected, abs=1e-2)
        total = sum(WEIGHTS.get(name, 0) * value for name, value in translation.features.items())
        assert translation.score == pytest.approx(total, abs=1e-3)


@pytest.mark.parametrize("seed", range(10))
def test_scores_on_a_lattice_are_the_weighted_features(rules, network, seed):
    generator, words = random.Random(seed), [*network.source_words, "unseen"]
    spans = [(i, i + 1) for i in range(40)] + [(i, i + generator.randint(1, 3)) for i in range(0, 37, 2)]
    lattice = Lattice((start, end, generator.choice(words), None) for start, end in spans)
    decoder = decoder_for(rules, network)
    listed = decoder.nbest(lattice, 20)
    np.testing.assert_allclose(listed.features @ [*decoder.weights.values()], listed.scores, atol=1e-2)


def test_no_words_and_one_word(rules, network):
    decoder = decoder_for(rules, network)
    assert [decoder.translate(words).text for words in ([], ["p"], ["unseen"])] == ["", "P", "unseen"]


def test_a_saved_network_scores_alike_and_a_damaged_one_never_crashes(tmp_path, rules, network):
    words, path = ["river", "w1", "p", "q", "bank"], tmp_path / "network.bin"
    network.save(path)
    scores = [decoder_for(rules, each).translate(words).score for each in (network, Network.load(path))]
    assert scores[0] == scores[1]
    content, generator = np.fromfile(path, np.uint8), np.random.default_rng(0)
    for trial in range(20):
        damaged, tail = content.copy(), 4000 if trial % 2 else len(content) - 2000  # the indices are at the end
        damaged[-generator.integers(1, tail, tail // 1000)] = generator.integers(256, size=tail // 1000)
        damaged.tofile(tmp_path / f"damaged{trial}")
        try:
            assert len(decoder_for(rules, Network.load(tmp_path / f"damaged{trial}")).translate(words).words) == 5
        except HieroError as error:
            assert "damaged" in str(error)
