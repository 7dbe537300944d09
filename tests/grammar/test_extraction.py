import math
import re
from collections import Counter
from itertools import islice

import pytest
from pytest import approx

from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.grammar import CorpusIndex, Limits, buckets, extraction
from hiero.grammar.extraction import Extraction
from hiero.grammar.features import ORIENTATIONS, WHOLE_CORPUS_FEATURES
from hiero.grammar.limits import MOSES
from hiero.grammar.symbols import Gap
from hiero.grammar.writer import GrammarWriter
from hiero.text.files import read_lines
from tests.grammar.oracle import Lexicon, brute_force, encode, on_demand, random_limits, random_pairs, spelt

X1, X2 = Gap("X", 1), Gap("X", 2)


def extract(pairs, *limits, **options):
    job = Extraction(*encode(pairs), *limits, **{"features": WHOLE_CORPUS_FEATURES, "threads": 1, **options})
    return spelt(job.streams(), job.symbols)


def without_numbers(side):
    return tuple(None if isinstance(symbol, Gap) else symbol for symbol in side)


def test_chiangs_example():
    rules = extract([(["a", "的", "b"], ["B", "of", "A"], [(0, 2), (1, 1), (2, 0)])])
    rule = rules[(X1, "的", X2), (X2, "of", X1)]
    assert rule.links == ((1, 1),)
    assert rule.features["Count"] == approx(1 / 7)  # the whole pair, five ways to cut one gap, and this
    assert (rule.features["Gaps"], rule.features["Swap"]) == (2, 1)


@pytest.mark.parametrize("seed", range(80))
def test_extraction_equals_brute_force(seed):
    pairs, limits, anchored = random_pairs(seed), random_limits(seed), {"N"} if seed % 3 == 0 else ()
    expected, lexicon = brute_force(pairs, limits, anchored), Lexicon(pairs)
    source_counts, target_counts = Counter(), Counter()
    for (source, target), counts in expected.items():
        source_counts[source] += counts.total()
        target_counts[without_numbers(target)] += counts.total()
    rules = extract(pairs, limits, anchored=anchored)
    assert rules.keys() == expected.keys()
    for (source, target), rule in rules.items():
        counts = expected[source, target]
        assert counts[rule.links] == approx(max(counts.values()))
        count, count_f, count_e = counts.total(), source_counts[source], target_counts[without_numbers(target)]
        gaps = [symbol for symbol in target if isinstance(symbol, Gap)]
        wanted = [math.log(count / count_f), math.log(count / count_e), *lexicon.weights(source, target, rule.links)]
        wanted += [1, len(gaps), gaps != sorted(gaps)]
        wanted += [len(source) - len(gaps) - len(dict(rule.links))]
        wanted += [len(target) - len(gaps) - len({j for _, j in rule.links}), count, count_f, count_e]
        values = list(rule.features.values())[: WHOLE_CORPUS_FEATURES.index(ORIENTATIONS[0])]
        assert all(abs(a - b) < 1e-5 * (1 + abs(b)) for a, b in zip(values, wanted, strict=True))


@pytest.mark.parametrize("seed", range(40))
def test_the_two_drivers_agree_without_sampling(seed):
    pairs, limits, anchored = random_pairs(seed, 12, 10), random_limits(seed), {"N"} if seed % 3 == 0 else ()
    features = [name for name in WHOLE_CORPUS_FEATURES if name not in ("FgivenE", "ForcedFgivenE", "CountE")]
    index = CorpusIndex.build(*encode(pairs), limits, anchored=anchored, threads=1)
    rules = on_demand(index.rule_source(sample_size=None, features=features), (pair[0] for pair in pairs))
    assert rules == extract(pairs, limits, anchored=anchored, features=features)


def test_an_anchored_word_is_never_dropped_changed_or_invented():
    pairs = [
        (["N", "a"], ["A"], [(0, 0), (1, 0)]),
        (["b"], ["N", "B"], [(0, 0), (0, 1)]),
        (["N"], ["M"], [(0, 0)]),
        (["N", "c"], ["C", "N"], [(0, 1), (1, 0)]),
    ]
    assert extract(pairs, Limits(max_gaps=0), anchored=["N", "M"]).keys() == {
        (("N",), ("N",)),
        (("c",), ("C",)),
        (("N", "c"), ("C", "N")),
    }


def test_memory_and_threads_do_not_change_a_byte(monkeypatch):
    corpus, links = encode(random_pairs(1, 600, 12))

    def text(threads):
        job = Extraction(corpus, links, MOSES, smooth=True, threads=threads)
        return b"".join(map(GrammarWriter(job.symbols, "cdec").format, job.streams()))

    expected, spills, spill = text(1), [], buckets.Buckets._spill
    monkeypatch.setattr(extraction, "_BYTES_PER_TOKEN", 100)
    monkeypatch.setattr("hiero.grammar.pieces._TOKENS_PER_BUCKET", 50)
    monkeypatch.setattr(buckets.Buckets, "_spill", lambda self, bucket: spills.append(spill(self, bucket)))
    assert text(3) == expected
    assert len(spills) > 100


def test_too_little_memory_is_refused_with_the_amount_that_will_do():
    corpus, links = encode(random_pairs(1))
    with pytest.raises(HieroError, match=r"at least \d+M") as error:
        Extraction(corpus, links, memory=1 << 20)
    assert list(Extraction(corpus, links, memory=int(re.search(r"\d+", str(error.value))[0]) << 20).streams())


@pytest.mark.parametrize("seed", range(10))
def test_a_filter_keeps_just_the_rules_that_fit_and_their_features(seed):
    pairs, limits = random_pairs(seed, 15, 10), Limits(max_symbols=7, max_gaps=3)
    sentences = ["".join(pair[0]).replace("c", "?") for pair in random_pairs(seed + 100, 3, 12)]
    words = encode(pairs)[0].source_words
    wanted = Ragged.from_rows([words.find(word) for word in sentence] for sentence in sentences)

    def fits(side):
        return re.search("".join(symbol or ".+" for symbol in without_numbers(side)), "\n".join(sentences))

    everything = extract(pairs, limits)
    assert extract(pairs, limits, wanted=wanted) == {key: rule for key, rule in everything.items() if fits(key[0])}


def test_minimum_counts_and_the_rule_limit():
    pairs = random_pairs(2, 40)
    everything = extract(pairs)
    assert extract(pairs, min_count=0.5, min_gapped_count=1) == {
        key: rule
        for key, rule in everything.items()
        if rule.features["Count"] > (0.9999 if rule.features["Gaps"] else 0.4999)
    }
    best = {source: rule.features["Count"] for (source, _), rule in extract(pairs, max_rules=1).items()}
    assert len(best) == len(extract(pairs, max_rules=1))
    assert all(rule.features["Count"] <= best[source] for (source, _), rule in everything.items())


def test_good_turing_discounts_both_relative_frequencies():
    pairs = [([f], [e], [(0, 0)]) for f, e in ["aA", "aB", "aC", "aC", "bA", "cD", "dE"]]
    rule = extract(pairs, smooth=True)[("a",), ("A",)]
    discount = 2 * (1 + 0.1) / (5 + 0.1)  # one rule is seen twice and five are seen once
    assert math.exp(rule.features["EgivenF"]) == approx(discount / 4)
    assert math.exp(rule.features["FgivenE"]) == approx(discount / 2)


def test_a_very_long_sentence_is_used_to_its_end():
    words = [str(i) for i in range(70_000)]
    links = [(i, len(words) - 1 - i) for i in range(1, len(words))] + [(0, 40), (0, len(words) - 1)]
    job = Extraction(*encode([(words, words, links)]), Limits(max_span=2, max_gaps=0), threads=1)
    assert sum(map(len, job.streams())) == 2 * (len(words) - 1) - 1 - 3  # the link from word 0 spoils three


def test_a_corpus_without_links_or_words_has_no_rules():
    assert extract([]) == extract([([], [], [])]) == extract([(["a"], ["A"], [])]) == {}


def test_bad_arguments_are_refused():
    with pytest.raises(HieroError, match="pair 1, the link 0-1 is out of range"):
        extract([(["a"], ["A"], [(0, 1)])])
    with pytest.raises(HieroError, match="from 1 to 32"):
        Limits(max_span=33)
    with pytest.raises(HieroError, match="'Support' is unknown"):
        extract([], features=["Support"])


def test_moses_limits_give_as_many_rules_as_moses(shared_data):
    folder = shared_data / "tokenised" / "ipc-zh-en"
    lines = zip(
        *(islice(read_lines(folder / f"train.{side}.xz"), 300) for side in ("src", "tgt", "links")), strict=True
    )
    pairs = [(f.split(), e.split(), [tuple(map(int, a.split("-"))) for a in links.split()]) for f, e, links in lines]
    assert sum(map(len, Extraction(*encode(pairs), MOSES).streams())) == 42_848  # from extract-rules and consolidate
