from collections import defaultdict

import pytest

from hiero.grammar import CorpusIndex
from hiero.grammar.examples import rule_examples
from hiero.grammar.lookup import side_rules, spell_rules
from hiero.grammar.symbols import Gap, format_side, parse_side
from tests.grammar.oracle import brute_force, encode, on_demand, random_limits, random_pairs


@pytest.mark.parametrize("seed", range(12))
def test_examples_are_the_pairs_from_which_brute_force_gets_the_rule(seed):
    pairs, limits = random_pairs(seed), random_limits(seed)
    index = CorpusIndex.build(*encode(pairs), limits)
    expected = defaultdict(lambda: defaultdict(list))
    for row, pair in enumerate(pairs):
        for source, target in brute_force([pair], limits):
            expected[source][target].append(row)
    for source, rows in expected.items():
        found = rule_examples(index, source, limit=len(pairs))
        assert {target: [example.row for example in examples] for target, examples in found.items()} == rows
        for target, (example, *_) in found.items():
            for side, words, places in zip((source, target), pairs[example.row], example[1:], strict=False):
                assert [words[place] for place in places] == [word for word in side if isinstance(word, str)]


def test_a_side_has_the_rules_that_a_sentence_finds_and_each_has_an_example():
    pairs = random_pairs(0, 300, 12)
    index = CorpusIndex.build(*encode(pairs))
    source = index.rule_source(sample_size=20, gapped_sample_size=10, scan_limit=50)
    rules = on_demand(source, [pairs[3][0][:5]])
    assert rules
    for side in {side for side, _ in rules}:
        found = spell_rules(*side_rules(source, side))
        assert found == [rule for (other, _), rule in rules.items() if other == side]
        assert {rule.target for rule in found} <= rule_examples(index, side, 1).keys()


@pytest.mark.parametrize("text", ["", "[X]", "[X] [X] a", "unseen", "a " * 300, "[Y] a"])
def test_sides_without_rules(text):
    index = CorpusIndex.build(*encode(random_pairs(0)))
    assert not side_rules(index.rule_source(), parse_side(text))[0]
    assert text == "[Y] a" or not rule_examples(index, parse_side(text))


def test_a_side_is_read_as_it_is_written():
    side = (Gap("X", 1), "[0001]", "[X,1]", "\\[X]", "\\n", Gap("NP", 2))
    assert format_side(side) == r"[X,1] [0001] \[X,1] \\[X] \n [NP,2]"
    assert parse_side(format_side(side)) == side
