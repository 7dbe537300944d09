import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from hiero.grammar import CorpusIndex, Limits
from hiero.grammar.features import FEATURES
from hiero.grammar.symbols import Gap
from tests.grammar.oracle import encode, on_demand, random_pairs

PAIRS = random_pairs(0, 300, 12)
SENTENCES = [pair[0] for pair in random_pairs(1, 6, 9)]
SAMPLING = {"sample_size": 20, "gapped_sample_size": 10, "scan_limit": 50, "max_rules": 3}


@pytest.fixture(scope="module")
def index():
    return CorpusIndex.build(*encode(PAIRS))


def test_sampled_rules_do_not_depend_on_cache_sentence_or_thread(index):
    expected = [on_demand(index.rule_source(**SAMPLING), [words]) for words in SENTENCES]
    merged = {key: rule for rules in expected for key, rule in rules.items()}
    assert all(merged[key] == rule for rules in expected for key, rule in rules.items())
    for cache_bytes in (0, 1, 1 << 30):
        source = index.rule_source(**SAMPLING, cache_bytes=cache_bytes)
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(on_demand, [source] * 12, [[words] for words in SENTENCES * 2])) == expected * 2


def test_many_other_words_in_the_sentence_change_nothing():
    filler = [f"w{i}" for i in range(5000)]  # enough to share every bit and slot of the finder's filter
    index = CorpusIndex.build(*encode([*PAIRS, (filler, [], [])]))
    alone = on_demand(index.rule_source(**SAMPLING), [SENTENCES[1]])
    assert alone
    assert on_demand(index.rule_source(**SAMPLING), [SENTENCES[1] + filler[4030:4130]]).items() >= alone.items()


def test_the_cache_is_bounded(index):
    source = index.rule_source(cache_bytes=1 << 20)
    for pair in PAIRS[:40]:
        on_demand(source, [pair[0]])
        assert source.cached_bytes < 3 << 20


def test_sampling_features():
    pairs = 6 * [(["a"], ["A"], [(0, 0)])] + [(["a"], ["B"], [(0, 0)]), (["a"], ["B"], []), (["b"], ["B"], [(0, 0)])]
    rules = on_demand(CorpusIndex.build(*encode(pairs)).rule_source(features=FEATURES), [["a"], ["b"]])
    common, rare, other = (rules[(f,), (e,)].features for f, e in ("aA", "aB", "bB"))
    assert [math.exp(rare[name]) for name in ("EgivenF", "Coherence", "Samples", "Support")] == approx(
        [1 / 7, 7 / 8, 9, 2]
    )
    assert math.exp(rare["FgivenE"]) == approx(1 / 3, rel=0.05)
    assert math.exp(common["FgivenE"]) == approx(1, rel=0.05)
    assert [(rule["SingletonF"], rule["SingletonFE"]) for rule in (common, rare, other)] == [(0, 0), (0, 1), (1, 1)]


def test_a_sample_is_spread_over_the_corpus():
    pairs = [(["a", "x", "b"], [e, "X", "B"], [(0, 0), (1, 1), (2, 2)]) for e in 700 * ["early"] + 300 * ["late"]]
    source = CorpusIndex.build(*encode(pairs)).rule_source(sample_size=50, gapped_sample_size=50)
    rules, gap = on_demand(source, [["a", "y", "b"]]), Gap("X", 1)
    for key in [(("a",), ("late",)), (("a", gap, "b"), ("late", gap, "B"))]:
        assert math.exp(rules[key].features["Samples"]) == approx(51)
        assert math.exp(rules[key].features["EgivenF"]) == approx(0.3, abs=0.05)


def test_a_saved_index_gives_the_same_rules_and_knows_its_rows(index, tmp_path):
    index.save(tmp_path / "index")
    loaded = CorpusIndex.load(tmp_path / "index")
    loaded.preload()
    assert on_demand(loaded.rule_source(), SENTENCES) == on_demand(index.rule_source(), SENTENCES)
    assert [loaded.pair(row) for row in range(len(loaded))] == [pair[:2] for pair in PAIRS]
    for phrase in ("a", "abN", "".join(max(PAIRS, key=lambda pair: len(pair[0]))[0]), "az"):
        assert loaded.rows_with(phrase) == [row for row, pair in enumerate(PAIRS) if phrase in "".join(pair[0])]


def test_no_pattern_is_longer_than_the_span():
    index = CorpusIndex.build(*encode([("abcd", "ABCD", [(i, i) for i in range(4)])]), Limits(max_span=2, max_gaps=0))
    sides = {"".join(source) for source, _ in on_demand(index.rule_source(), ["abcd"])}
    assert sides == {"a", "b", "c", "d", "ab", "bc", "cd"}


def test_an_empty_index_has_no_rules(tmp_path):
    CorpusIndex.build(*encode([])).save(tmp_path / "index")
    assert on_demand(CorpusIndex.load(tmp_path / "index").rule_source(), [["a"], []]) == {}
