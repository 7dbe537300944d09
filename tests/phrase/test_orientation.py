"""Orientation counts against their definition, and the feature for hierarchical rules against a walk of the tree."""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from hiero.decode import Decoder
from hiero.grammar import CorpusIndex
from hiero.grammar.extraction import Extraction
from hiero.grammar.features import GAP_ORIENTATIONS, ORIENTATIONS
from hiero.grammar.limits import ON_DEMAND, PHRASES
from hiero.grammar.symbols import Gap
from hiero.phrase import OrientationFeature
from tests.grammar.oracle import encode, on_demand, phrase_pairs, random_pairs, spelt

MONOTONE, SWAPPED, DISCONTINUOUS, INHERITED = range(4)


def orientations(links, source, target):
    """Of the pair of these two ranges, towards the previous target word and the next."""

    def way(j, ahead, behind):
        return {(True, False): MONOTONE, (False, True): SWAPPED}.get(((ahead, j) in links, (behind, j) in links), 2)

    return way(target[0] - 1, source[0] - 1, source.stop), way(target.stop, source.stop, source[0] - 1)


@pytest.mark.parametrize("seed", range(15))
def test_both_drivers_count_as_moses_does(seed):
    pairs, counts = random_pairs(seed, 12, 9), defaultdict(Counter)
    for source, target, links in pairs:
        for f, e in phrase_pairs(source, target, links, PHRASES.max_span, PHRASES.slack):
            previous, following = orientations({(-1, -1), *links, (len(source), len(target))}, f, e)
            counts[tuple(source[f[0] : f.stop]), tuple(target[e[0] : e.stop])].update([previous, 3 + following])
    extraction = Extraction(*encode(pairs), PHRASES, features=ORIENTATIONS, threads=1)
    index = CorpusIndex.build(*encode(pairs), PHRASES, threads=1).rule_source(sample_size=None, features=ORIENTATIONS)
    for rules in spelt(extraction.streams(), extraction.symbols), on_demand(index, [pair[0] for pair in pairs]):
        assert rules.keys() == counts.keys()
        for key, seen in counts.items():
            expected = [math.log((seen[way] + 0.5) / (seen.total() / 2 + 1.5)) for way in range(6)]
            assert [rules[key].features[name] for name in ORIENTATIONS] == pytest.approx(expected, abs=1e-5)


def gap_orientations(rule, number):
    """From the rule alone. Gaps count as linked."""
    gaps = [(i, rule.target.index(symbol)) for i, symbol in enumerate(rule.source) if isinstance(symbol, Gap)]
    i, j = gaps[number]
    previous, following = orientations({*rule.links, *gaps}, range(i, i + 1), range(j, j + 1))
    return (
        INHERITED if i == j == 0 else previous,
        INHERITED if (i + 1, j + 1) == (len(rule.source), len(rule.target)) else following,
    )


def walked(step, ways, rules):
    """The feature's value under a step that stands in these ways."""
    sides = [tuple(s if isinstance(s, str) else Gap("X", s + 1) for s in side) for side in (step.source, step.target)]
    if step.table != 0:
        return sum(walked(child, (MONOTONE, MONOTONE), rules) for child in step.children)
    rule, total = rules[tuple(sides)], 0
    for first, way in zip((0, 3), ways, strict=True):
        monotone, value = rule.features[ORIENTATIONS[first]], rule.features[ORIENTATIONS[first + way]]
        total += monotone + round(4 * (value - monotone)) / 4
    for number, child in enumerate(step.children):
        own = gap_orientations(rule, number)
        assert divmod(int(rule.features[GAP_ORIENTATIONS]) >> 4 * number & 15, 4)[::-1] == own
        total += walked(
            child, [outer if way == INHERITED else way for way, outer in zip(own, ways, strict=True)], rules
        )
    return total


@pytest.mark.parametrize("seed", range(8))
def test_the_feature_sums_each_rule_in_its_place(seed):
    pairs, feature = random_pairs(seed, 25, 7), OrientationFeature()
    index = CorpusIndex.build(*encode(pairs), replace(ON_DEMAND, slack=seed % 2), threads=1)
    source = index.rule_source(sample_size=None, features=["EgivenF", "Gaps", *feature.reads])
    weights = {"EgivenF": 1, "Gaps": 3, "Orientation": 0.7}
    decoder, sentences = Decoder([source], [feature], weights, pop_limit=20), [pair[0] for pair in pairs[:6]]
    assert not set(feature.reads) & set(decoder.feature_names)
    rules = on_demand(source, sentences)
    for words in sentences:
        for found in decoder.nbest(words, 15, describe=15).translations:
            assert found.features["Orientation"] == pytest.approx(walked(found.tree, None, rules), abs=1e-3)
            assert found.score == pytest.approx(sum(found.features[name] * weights[name] for name in weights), abs=1e-3)
