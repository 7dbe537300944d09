"""The networks, the n-gram tables and the search, against brute force."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.combine import search
from hiero.combine.block import Block
from hiero.combine.confidence import _PULL, Confidence, _regress
from hiero.combine.ngrams import ORDER, SentenceNgrams
from hiero.combine.outputs import Outputs, with_markers
from hiero.combine.parameters import WEIGHTS
from hiero.core.ragged import Ragged

LINE = st.lists(st.integers(0, 3), max_size=9)


def ngrams(line, order):
    return Counter(tuple(line[start : start + order]) for start in range(len(line) - order + 1))


@given(st.lists(LINE, min_size=1, max_size=4), LINE)
def test_entries_count_clipped_matches_with_each_line(lines, new):
    table = SentenceNgrams(Ragged.from_rows(lines))
    for order in range(1, ORDER + 1):
        values = (table.holders * (table.entries["order"] == order)[:, None]).astype(np.float32)
        wanted = [(ngrams(new, order) & ngrams(line, order)).total() for line in lines]
        assert table.totals(Ragged.from_rows([new]), values)[0].tolist() == wanted


@given(st.lists(st.lists(st.sampled_from(["a", "cat", "cats", "sat", "on"]), max_size=8), min_size=2, max_size=4))
def test_a_network_keeps_the_order_of_its_primary_and_every_word_of_the_others(lines):
    outputs = Outputs([[" ".join(line)] for line in lines], "en")
    [networks] = outputs.networks(1)
    for primary, cells in enumerate(networks):
        if not lines[primary] or sum(map(bool, lines)) < 2:
            assert not len(cells)
            continue
        columns = [outputs.words.decode(column[column >= 0]) for column in cells.T]
        assert columns[primary] == lines[primary]
        assert [*map(sorted, columns)] == [*map(sorted, lines)]


def test_a_moved_word_and_an_inflected_one_share_their_slots():
    outputs = Outputs([["yesterday the valves opened"], ["the valve opened yesterday"]], "en")
    [networks] = outputs.networks(1)
    slots = [outputs.words.decode(slot) for slot in networks[0]]
    assert slots == [["yesterday"] * 2, ["the"] * 2, ["valves", "valve"], ["opened"] * 2]


@pytest.mark.parametrize("seed", range(8))
def test_search_finds_the_best_of_all_paths(seed, monkeypatch):
    monkeypatch.setattr(search, "_POP_LIMIT", 0)
    rng, words = random.Random(seed), ["one-way", "red", "pump", "lifts", "cold", "water", "daily"]
    lines = [[word + rng.choice(["", "", "s"]) for word in words if rng.random() < 0.8] for _ in range(3)]
    block = Block([[" ".join(line)] for line in lines], "en", None, 1)
    confidence = Confidence.untuned(3)
    sentence = block.sentence(0, confidence.chances(block.evidence, confidence.features(block.evidence)))
    weights = WEIGHTS | {search.DISTANCE: 0, search.INPUT_MODEL: 0.3}
    paths = {
        tuple(word for word in path if word >= 0)
        for cells in sentence.networks
        for path in product(*(set(slot) for slot in cells.tolist()))
    }
    paths = [path for path in paths if path and len(set(path)) == len(path)]
    scores = sentence._features(Ragged.from_rows(paths), list(weights)) @ [*weights.values()]
    ranked = sentence.rank(weights, 10)
    assert ranked.scores[0] == pytest.approx(scores.max(), abs=1e-5)
    assert tuple(ranked.lines[0]) in paths


def test_markers_go_round_each_line_that_has_words():
    assert [row.tolist() for row in with_markers(Ragged.from_rows([[5], [], [6, 7]]))] == [[0, 5, 1], [], [0, 6, 7, 1]]


def test_regression_agrees_with_scikit_learn():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    features = rng.normal(size=(3, 400)).astype(np.float32)
    labels = (np.array([1, -2, 0]) @ features + rng.logistic(size=400) > 0).astype(np.float32)
    wanted = LogisticRegression(C=1 / _PULL, fit_intercept=False, tol=1e-8).fit(features.T, labels).coef_[0]
    assert _regress(features, np.zeros(400, np.float32), labels) == pytest.approx(wanted, abs=2e-3)
