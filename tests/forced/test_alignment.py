"""Forced alignment against a listing of every derivation, straight from the definition."""

import math
import random
import tracemalloc
from collections import Counter
from functools import cache
from itertools import accumulate, combinations

import numpy as np
import pytest
from pytest import approx

from hiero.forced.aligner import PairAligner
from hiero.forced.alignment import force_align
from hiero.forced.repeated import FEATURES, RepeatedRules
from hiero.forced.settings import SINGLETONS, ForcedAlignment
from hiero.grammar import CorpusIndex, Limits
from hiero.grammar.aligned import AlignedCorpus, sentence_starts
from hiero.grammar.extraction import Extraction
from hiero.grammar.features import FORCED
from hiero.grammar.sense_table import learn_senses
from hiero.grammar.symbols import Gap
from tests.grammar.oracle import brute_force, encode, on_demand, random_limits, random_pairs, spelt


def grammar_of(pairs, limits, features=("EgivenF", "FgivenE", "LexEgivenF", "LexFgivenE"), **options):
    extraction = Extraction(*encode(pairs), limits, features=features, threads=1, **options)
    return {rule: view.features for rule, view in spelt(extraction.streams(), extraction.symbols).items()}


def shape(side):
    return tuple(None if isinstance(symbol, Gap) else symbol for symbol in side)


def frequencies(counts):
    """{rule: (ln p(e|f), ln p(f|e))}"""
    sources, targets = Counter(), Counter()
    for (source, target), count in counts.items():
        sources[source] += count
        targets[shape(target)] += count
    return {(f, e): (math.log(n / sources[f]), math.log(n / targets[shape(e)])) for (f, e), n in counts.items()}


def scores_without(row, pairs, limits, singletons):
    others = brute_force(pairs[:row] + pairs[row + 1 :], limits)
    known, scores = frequencies({rule: links.total() for rule, links in others.items()}), {}
    for rule, values in grammar_of(pairs, limits).items():
        words = sum(isinstance(symbol, str) for side in rule for symbol in side)
        alone = {"fixed": -20, "length": -5 * words}[singletons]
        scores[rule] = (sum(known.get(rule, (alone, alone))) + values["LexEgivenF"] + values["LexFgivenE"]) / 4
    return scores


def layings(side, words, start, end):
    """Each way to lay a side over these words, as the spans of its gaps."""
    if not side or start == end:
        yield from [{}] * (not side and start == end)
    elif isinstance(side[0], Gap):
        for stop in range(start + 1, end + 1):
            yield from ({side[0]: (start, stop), **rest} for rest in layings(side[1:], words, stop, end))
    elif side[0] == words[start]:
        yield from layings(side[1:], words, start + 1, end)


def all_derivations(source, target, scores, limits, distortion_limit):
    """(score, faults, rules), best first."""

    @cache
    def trees(f, e):
        found = []
        for rule in scores if f[1] - f[0] <= limits.max_span else ():
            for left in layings(rule[0], source, *f):
                for right in layings(rule[1], target, *e):
                    partial = [(rule,)]
                    for gap in left:
                        partial = [rules + more for rules in partial for more in trees(left[gap], right[gap])]
                    found += partial
        return found

    def rest(position, last, free):
        if position == len(target):
            yield 0, len(free), ()
            return
        yield from ((jumps, faults + 1, rules) for jumps, faults, rules in rest(position + 1, last, free))
        for start, end in combinations(range(len(source) + 1), 2):
            for stop in range(position + 1, len(target) + 1) if free >= set(range(start, end)) else ():
                for tree in trees((start, end), (position, stop)):
                    for jumps, faults, rules in rest(stop, end, free - set(range(start, end))):
                        yield jumps + abs(start - last), faults + (abs(start - last) > distortion_limit), tree + rules

    found = rest(0, 0, set(range(len(source))))
    scored = [(sum(map(scores.get, rules)) - jumps / 10 - 20 * faults, faults, rules) for jumps, faults, rules in found]
    return sorted(scored, key=lambda derivation: -derivation[0])


def shares(derivations):
    counted = [rules for _, faults, rules in derivations if faults <= derivations[0][1]]
    return {rule: count / len(counted) for rule, count in Counter(sum(counted, ())).items()}


@pytest.mark.parametrize("seed", range(40))
def test_the_best_derivations_are_counted(seed):
    # The other pairs come twice, so that all their rules may be borrowed.
    *others, pair = [pair for pair in random_pairs(seed, 14, 4) if pair[0] and pair[1]]
    pairs, limits = [*others, *others, pair], random_limits(seed)
    singletons, jumps = random.Random(seed).choice(list(SINGLETONS)), seed % 3
    listed = all_derivations(*pair[:2], scores_without(len(pairs) - 1, pairs, limits, singletons), limits, jumps)

    corpus, links = encode(pairs)
    rules = RepeatedRules(Extraction(corpus, links, limits, features=FEATURES, only_repeated=True).streams())
    aligner = PairAligner(AlignedCorpus.build(corpus, links, limits), rules, *SINGLETONS[singletons], jumps, False)
    untied = [n for n in range(1, len(listed)) if listed[n - 1][0] - listed[n][0] > 1e-3]
    for nbest in [*untied[:20], len(listed)]:
        uses, outcomes = aligner.align(sentence_starts(corpus.source)[-2:], sentence_starts(corpus.target)[-2:], nbest)
        assert sorted(uses["count"]) == approx(sorted(shares(listed[:nbest]).values()))
        assert outcomes == [not listed[0][1], bool(listed[0][1]), 0]


@pytest.mark.parametrize("limits", [Limits(slack=1), Limits(max_gaps=0, shared_counts=False)])
def test_the_three_models(limits):
    pairs, counts = random_pairs(3, 30, 3) * 2, Counter()
    for row, (source, target, _) in enumerate(pairs):
        if source and target:
            counts.update(
                shares(all_derivations(source, target, scores_without(row, pairs, limits, "length"), limits, 0))
            )
    expected, heuristic = frequencies(counts), grammar_of(pairs, limits)
    assert 10 < len(expected) <= len(heuristic)
    for model, weight in {"count": 1, "interpolated": 0.6, "features": 0}.items():
        table, _ = force_align(*encode(pairs), limits, ForcedAlignment(model, nbest=10_000), prune=False)
        found = grammar_of(pairs, limits, ("EgivenF", "FgivenE", *FORCED), count_model=table)
        assert len(table) == len(expected)
        assert {rule for rule, values in found.items() if not values["Unused"]} == set(expected)
        spare = [rule for rule in found if rule not in expected]
        assert len(found) == len(heuristic) if model == "features" else all(len(rule[0]) == 1 for rule in spare)
        for rule, values in found.items():
            old = np.array([heuristic[rule]["EgivenF"], heuristic[rule]["FgivenE"]])
            new = np.array(expected.get(rule, old))
            assert [*values.values()][:4] == approx([*((1 - weight) * old + weight * new), *new], abs=1e-5)


def test_leaving_one_out_prefers_rules_that_other_pairs_have():
    pairs = [(["a", "b"], ["A", "B"], [(0, 0), (1, 1)]), (["a"], ["A"], [(0, 0)]), (["b"], ["B"], [(0, 0)])]
    table, coverage = force_align(*encode(pairs), Limits(), ForcedAlignment(nbest=1))
    assert set(grammar_of(pairs, Limits(), count_model=table)) == {(("a",), ("A",)), (("b",), ("B",))}
    assert coverage == (3, 0, 0)


def test_wrong_links_are_overruled():
    pairs = [(["a", "b"], ["A", "B"], [(0, 0), (1, 1)])] * 2 + [(["a", "b"], ["A", "B"], [(0, 1), (1, 0)])]
    table, _ = force_align(*encode(pairs), Limits(max_span=1), ForcedAlignment(nbest=1))
    assert set(grammar_of(pairs, Limits(max_span=1), count_model=table)) == {(("a",), ("A",)), (("b",), ("B",))}


def test_long_pairs_are_aligned_and_hopeless_ones_skipped():
    def monotone(words):
        return words, [word.upper() for word in words], [(i, i) for i in range(len(words))]

    words = list(accumulate("w" * 257))
    pairs = [monotone(words[:256]), monotone(words), ([], ["x"], [])]
    table, coverage = force_align(*encode(pairs), Limits(), ForcedAlignment(nbest=1))
    assert coverage == (1, 0, 2)
    used = grammar_of(pairs, Limits(), FORCED, count_model=table)
    covered = [word for (source, _), values in used.items() if not values["Unused"] for word in source]
    assert sorted(word for word in covered if isinstance(word, str)) == words[:256]

    ambiguous, generous = [monotone(["same"] * 256)], Limits(max_span=14, max_symbols=9, max_gaps=4)
    table, coverage = force_align(*encode(ambiguous), generous, ForcedAlignment(nbest=1))
    assert coverage == (0, 0, 1)
    assert (("same",), ("SAME",)) in grammar_of(ambiguous, Limits(max_span=1), count_model=table)  # it still has a rule


def test_threads_and_drivers_agree():
    pairs, limits, features = random_pairs(0, 450, 7), Limits(), ("EgivenF", "ForcedEgivenF", "Unused")
    one, two = (force_align(*encode(pairs), limits, threads=threads)[0] for threads in (1, 2))
    assert all(np.array_equal(one.arrays[name], two.arrays[name]) for name in one.arrays)
    whole = grammar_of(pairs, limits, features, count_model=one)
    source = CorpusIndex.build(*encode(pairs), limits).rule_source(sample_size=None, features=features, count_model=one)
    found = on_demand(source, [pair[0] for pair in pairs[:20]])
    assert len(found) > 100
    assert all(view.features == approx(whole[rule]) for rule, view in found.items())


@pytest.mark.parametrize("pairs", [[], [(["a"], ["A"], [])]])
def test_a_corpus_without_rules(pairs):
    table, _ = force_align(*encode(pairs), Limits())
    assert not len(table)
    assert not grammar_of(pairs, Limits(), ["Sense"], count_model=table, senses=learn_senses(*encode(pairs), Limits()))


def test_the_repeated_rules_are_in_arrays_that_can_go_to_disk():
    extraction = Extraction(*encode(random_pairs(0, 200) * 2), Limits(), features=FEATURES, only_repeated=True)
    streams = list(extraction.streams())
    tracemalloc.start()
    rules = RepeatedRules(streams)
    arrays = tracemalloc.take_snapshot().filter_traces([tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)])
    tracemalloc.stop()
    assert rules and sum(trace.size for trace in arrays.traces) > 50 * sum(map(len, streams)) > 0
