"""Sense similarity against its definition, with dictionaries for vectors."""

import math
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from pytest import approx

from hiero.grammar import CorpusIndex, Limits
from hiero.grammar.extraction import Extraction
from hiero.grammar.sense_table import learn_senses
from hiero.grammar.symbols import Gap
from tests.grammar.oracle import encode, on_demand, phrase_pairs, random_pairs, spelt

LIMITS = Limits(max_span=5, max_symbols=5, max_gaps=2)


def instances(pair):
    """(source side, target side, source context, target context, where the target side's first word is)"""
    source, target, links = pair
    phrases = list(phrase_pairs(*pair, LIMITS.max_span, 0))
    for f, e in phrases:
        inner = [(a, b) for a, b in phrases if set(a) < set(f)]
        wide = max(((a, b) for a, b in phrases if set(a) >= set(f)), key=lambda spans: (len(spans[0]), spans[0][0]))
        for holes in [(), *combinations(inner, 1), *combinations(inner, 2)]:
            if len(holes) == 2 and holes[0][0].stop >= holes[1][0].start:
                continue
            sides, contexts = [], []
            for side, (words, span) in enumerate([(source, f), (target, e)]):
                gaps = {hole[side][0]: Gap("X", number) for number, hole in enumerate(holes, 1)}
                under = {i for hole in holes for i in hole[side]}
                own = [i for i in span if i not in under]
                sides.append(tuple(gaps.get(i, words[i]) for i in span if i in gaps or i in own))
                contexts.append([words[i] for i in under or set(wide[side]) - set(span)])
            if any(j in own for _, j in links):
                yield *sides, *contexts, own[0]


def weighted(bag, text):
    information = {word: math.log(n / bag.total() / (text[word] / text.total())) for word, n in bag.items()}
    return {word: math.log(1 + bag[word]) * value for word, value in information.items() if value > 0}


def expected_similarities(pairs):
    texts = [Counter(word for pair in pairs for word in pair[side]) for side in (0, 1)]
    linked, sources, targets, rules = (defaultdict(Counter) for _ in range(4))
    places = defaultdict(set)
    order = list(texts[1])
    for row, pair in enumerate(pairs):
        for i, j in pair[2]:
            linked[pair[0][i]][pair[1][j]] += 1
        for f, e, source_context, target_context, place in instances(pair):
            shape = tuple(isinstance(symbol, Gap) or symbol for symbol in e)
            sources[f].update(source_context)
            targets[shape].update(target_context)
            rules[f, e, shape].update(target_context)
            places[shape].add((row, place))
    for (f, e, shape), own in rules.items():
        mapped = Counter()
        for word, weight in weighted(sources[f], texts[0]).items():
            for other in sorted(linked[word], key=lambda other: (-linked[word][other], order.index(other)))[:4]:
                mapped[other] += weight * linked[word][other] / linked[word].total()
        bag = weighted(targets[shape] if len(places[shape]) >= 5 else own, texts[1])
        lengths = math.hypot(*mapped.values()) * math.hypot(*bag.values())
        yield (f, e), sum(mapped[word] * weight for word, weight in bag.items()) / lengths if lengths else 0


@pytest.mark.parametrize("seed", range(4))
def test_both_drivers_give_the_cosine_of_the_contexts(seed):
    pairs = random_pairs(seed, 40)
    expected, senses = dict(expected_similarities(pairs)), learn_senses(*encode(pairs), LIMITS)
    extraction = Extraction(*encode(pairs), LIMITS, features=["Sense"], senses=senses)
    source = CorpusIndex.build(*encode(pairs), LIMITS).rule_source(sample_size=None, features=["Sense"], senses=senses)
    assert sum(0.1 < value < 0.9 for value in expected.values()) > 50
    for rules in spelt(extraction.streams(), extraction.symbols), on_demand(source, [pair[0] for pair in pairs]):
        assert {rule: view.features["Sense"] for rule, view in rules.items()} == approx(expected, abs=1e-4)
