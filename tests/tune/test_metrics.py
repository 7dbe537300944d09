import math
import random
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF, TER

import hiero
from hiero.tune.metrics import METRICS

sentences = st.lists(st.sampled_from(["a", "b", "ab", "的", "cab"]), max_size=14).map(" ".join)
lists = st.lists(sentences, min_size=1, max_size=3)


def corpus_score(name, translations, references):
    rows = METRICS[name].statistics(translations, references)
    return METRICS[name].value(rows.sum(axis=0, keepdims=True, dtype=float))[0]


@pytest.mark.parametrize(("name", "oracle"), [("chrf", CHRF), ("ter", TER)])
@given(translations=lists, references=lists)
def test_scores_equal_sacrebleus(name, oracle, translations, references):
    expected = oracle().corpus_score(translations, [[reference] * len(translations) for reference in references])
    assert corpus_score(name, translations, references) == pytest.approx(expected.score, rel=1e-5)


def test_ter_equals_sacrebleus_when_phrases_have_moved():
    chance = random.Random(0)
    for _ in range(30):
        reference = [str(chance.randrange(12)) for _ in range(24)]
        phrases = [reference[start : start + chance.randint(2, 5)] for start in range(0, 24, 4)]
        translation = " ".join(word for phrase in chance.sample(phrases, len(phrases)) for word in phrase)
        expected = TER().sentence_score(translation, [" ".join(reference)]).score
        assert corpus_score("ter", [translation], [" ".join(reference)]) == pytest.approx(expected)


@pytest.mark.parametrize(("length", "wanted"), [(0, 0), (0, 5), (5, 0), (1, 120), (90, 2), (62, 62), (35, 80)])
def test_ter_equals_sacrebleus_far_from_the_diagonal(length, wanted):
    words = [f"w{number}" for number in range(max(length, wanted))]
    translation, reference = " ".join((words[55:] + words[:55])[:length]), " ".join(words[:wanted])
    oracle, [[ours]] = TER(), hiero.score([[translation]], [[reference]], "en", metrics=["ter"])
    assert ours.value == pytest.approx(oracle.corpus_score([translation], [[reference]]).score)
    assert ours.signature == str(oracle.get_signature())


def plain_ribes(words, reference):
    def places(run, text):
        return [i for i in range(len(text)) if text[i : i + len(run)] == run]

    def place(i):
        for reach in range(len(words)):
            for start in (i - reach, i):
                run = words[start : start + reach + 1] if start >= 0 else []
                if len(run) == reach + 1 and len(places(run, words)) == len(places(run, reference)) == 1:
                    return [places(run, reference)[0] + i - start]
        return []

    order = [position for i in range(len(words)) for position in place(i)]
    pairs = [a < b for a, b in combinations(order, 2)] or [len(order) == len(reference) == 1]
    if not order:
        return 0
    brevity = min(1, math.exp(1 - len(reference) / len(words)))
    return 100 * sum(pairs) / len(pairs) * (len(order) / len(words)) ** 0.25 * brevity**0.1


@given(sentences, lists)
def test_ribes_equals_its_definition(translation, references):
    expected = max(plain_ribes(translation.split(), reference.split()) for reference in references)
    assert corpus_score("ribes", [translation], references) == pytest.approx(expected, rel=1e-5)


def test_ribes_scores_raw_text_and_compares_systems():
    reference = ["He was interested in world history because he read the book."] * 2
    swapped = ["He read the book because he was interested in world history."] * 2
    [[same], [worse]] = hiero.score([reference, swapped], [reference], "en", metrics=["RIBES"], lowercase=True)
    assert same.value == 100
    assert worse.value == pytest.approx(100 * 28 / 66)  # the places are 7 8 9 10 6 7 1 2 3 4 5 11
    assert worse.p_value < 0.05
    assert "tok:13a" in worse.signature
