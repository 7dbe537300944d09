from itertools import combinations, permutations, product

import numpy as np
import pytest

from align.biparser import biparse, span_features
from align.bitext import Bitext
from align.itg import Grammar, constrain_links
from align.links import hardened
from align.pruning import POSTERIOR, consistent_spans
from hiero.core.ragged import Ragged

ONE_TO_ONE, BLOCKS, GAPS = Grammar(1, False, ()), Grammar(3, False, ()), Grammar(3, True, ())
UNPRUNED = POSTERIOR._replace(beam=1000)


def blank_pair(sources, targets):
    return Bitext.checked(Ragged.from_rows([[0] * sources]), Ragged.from_rows([[0] * targets]), None, None)


def soft(values):
    fields = [("source", "u2"), ("target", "u2"), ("forward", "f4"), ("backward", "f4")]
    records = np.array([(*link, value, value) for link, value in sorted(values.items())], fields)
    return Ragged(records, np.array([0, len(records)]))


def parse(shape, gains, grammar):
    result = biparse(blank_pair(*shape), soft(gains), soft(gains), None, grammar, UNPRUNED)
    return result, set(map(tuple, result.links[0].tolist()))


def is_inside_out(order):
    return any(c < a < d < b or b < d < a < c for a, b, c, d in combinations(order, 4))


def block_alignments(sources, targets, most_words, start=0, used=()):
    """Every list of (source span, target span) that do not overlap, in source order."""
    yield []
    for top, height, left, width in product(
        *(range(*r) for r in ((start, sources), (1, most_words + 1), (targets,), (1, most_words + 1)))
    ):
        rows, columns = range(top, top + height), range(left, left + width)
        if rows.stop <= sources and columns.stop <= targets and not set(columns) & set(used):
            for rest in block_alignments(sources, targets, most_words, rows.stop, (*used, *columns)):
                yield [(rows, columns), *rest]


@pytest.mark.parametrize("grammar", [ONE_TO_ONE, BLOCKS])
@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (3, 2), (4, 4), (5, 4), (5, 5)])
def test_biparsing_agrees_with_brute_force_and_counts_each_alignment_once(shape, grammar):
    allowed = [
        [link for block in blocks for link in product(*block)]
        for blocks in block_alignments(*shape, grammar.most_words)
        if not is_inside_out([columns.start for _, columns in blocks])
    ]
    for seed in range(4):
        gains = dict(np.ndenumerate(np.random.default_rng(seed).normal(-0.3, 1, shape)))
        best = max(allowed, key=lambda links: sum(map(gains.get, links)))
        result, links = parse(shape, gains, grammar)
        assert links == set(best)
        assert result.scores[0] == pytest.approx(sum(map(gains.get, best)), abs=1e-4)
        assert result.derivations[0] == len(allowed)


@pytest.mark.parametrize("length", [4, 5, 6])
def test_all_permutations_but_the_inside_out_ones_are_reached(length):
    reached = 0
    for order in permutations(range(length)):
        _, links = parse((length, length), dict.fromkeys(enumerate(order), 1), GAPS)
        assert not is_inside_out([target for _, target in sorted(links)])
        reached += len(links) == length
    assert reached == {4: 22, 5: 90, 6: 394}[length]  # the large Schroeder numbers


@pytest.mark.parametrize(
    "links",
    [
        {(0, 0), (2, 0), (1, 1)},  # ne X pas, not X
        {(0, 0), (0, 2), (1, 1)},
        {(1, 0), (1, 2), (0, 1)},
        {(0, 0), (0, 3), (3, 0), (3, 3), (1, 2), (2, 1)},
    ],
)
def test_only_hierarchical_rules_reach_round_a_gap(links):
    result, found = parse((4, 4), dict.fromkeys(links, 1), GAPS)
    assert found == links
    assert result.shapes[0, 1] >= 1
    assert parse((4, 4), dict.fromkeys(links, 1), BLOCKS)[1] < links


def test_long_and_tangled_pairs_keep_their_links():
    tangled = dict.fromkeys(((i, 7 * i % 31) for i in range(31)), 0.9)
    long = dict.fromkeys(((i, i) for i in range(151)), 0.9)
    for given in tangled, long:
        links, unconstrained = constrain_links(blank_pair(len(given), len(given)), soft(given), hardened(soft(given)))
        assert unconstrained.tolist() == [True]
        assert list(map(tuple, links[0].tolist())) == list(given)


def test_span_features_match_their_definitions():
    matrix = np.random.default_rng(0).random((4, 5)) / 6
    links = soft(dict(np.ndenumerate(matrix)))
    found = span_features(4, 5, links, links, 0, np.array([[1, 3, 2, 5], [1, 3, 0, 1]], np.int64))

    def tic_tac_toe(table, chosen, choosers):
        inside = table[chosen].sum(0)
        sums = np.where(np.isin(np.arange(table.shape[1]), choosers), inside, table.sum(0) - inside)
        return np.log(sums + 1.01 - table.sum(0)).sum()

    forward = tic_tac_toe(matrix, [1, 2], [2, 3, 4]) - tic_tac_toe(matrix, [1, 2], [0])
    assert found[0, 0] - found[1, 0] == pytest.approx(forward, abs=1e-4)
    inside = matrix[1:3, 2:].sum()
    crossing = matrix[1:3].sum() + matrix[:, 2:].sum() - 2 * inside
    assert found[0, 1:4] == pytest.approx([tic_tac_toe(matrix.T, [2, 3, 4], [1, 2]), inside, crossing], abs=1e-4)


def test_consistent_spans():
    spans = consistent_spans(np.array([[0, 0], [0, 2], [2, 1], [3, 4]]))
    assert sorted(spans.tolist()) == [[0, 3, 0, 3], [0, 4, 0, 5], [2, 3, 1, 2], [3, 4, 4, 5]]
