import random

import pytest

from hiero.formats.conventions import CDEC, JOSHUA, MOSES
from hiero.formats.fields import SyntaxProblem
from hiero.formats.plf import read_plf


def best_paths(arcs, final):
    """The best score of each string of words, by trying every path."""
    best, pending = {}, [(0, (), 0)]
    while pending:
        node, words, score = pending.pop()
        if node == final and words:
            best[words] = max(best.get(words, score), score)
        pending += [
            (end, words + (word,) * bool(word), score + cost) for start, end, word, cost in arcs if start == node
        ]
    return best


@pytest.mark.parametrize("seed", range(60))
def test_removing_epsilons_keeps_every_strings_best_score(seed):
    chance = random.Random(seed)
    final = chance.randint(1, 5)
    arcs = [
        (node, end, chance.choice(["a", "b", "", ""]), chance.randint(-5, 5))
        for node in range(final)
        for end in [node + 1, *chance.choices(range(node + 1, final + 1), k=2)]
    ]
    nodes = (
        [(word or "*EPS*", cost, end - node) for start, end, word, cost in arcs if start == node]
        for node in range(final)
    )
    found = read_plf(repr(tuple(map(tuple, nodes))), CDEC, {"LatticeCost_0": 1})
    assert all(arc.word for arc in found)
    plain = [(arc.start, arc.end, arc.word, arc.features["LatticeCost_0"]) for arc in found]
    assert best_paths(plain, final) == best_paths(arcs, final)


def test_spellings():
    arcs = read_plf(r""" ( (('d\'', {'F': 1, "G": -2,}, 1), ("(,'", 1, 2, 2)), (('\\', 1,),),) """, CDEC, {})
    assert [arc[:4] for arc in arcs] == [
        (0, 1, "d'", {"F": 1, "G": -2}),
        (0, 2, "(,'", {"LatticeCost_0": 1, "LatticeCost_1": 2}),
        (1, 2, "\\", {}),
    ]
    assert read_plf("()", CDEC, {}) == read_plf("((('<eps>',0,1),),)", JOSHUA, {}) == []
    assert [arc.features for arc in read_plf("((('a',1,1),('b',0,1)),)", MOSES, {})] == [
        {"InputFeature0": 0},
        {"InputFeature0": -100},
    ]


def test_dead_ends_are_dropped():
    assert [arc.word for arc in read_plf("((('a',2),('b',1)),(),)", CDEC, {})] == ["a"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("((('a',0,1),)", "line's end at column 14"),
        ("((('a,0,1),),)", "word in quotes"),
        ("((('a',0,0),),)", "distance"),
        ("((('a',0,1.5),),)", "distance"),
        ("((('a',0,2),),)", "past the lattice's end"),
        ("((('a',0,1),),(),)", "no path"),
        ("((('a b',0,1),),)", "white space"),
        ("((('a',__import__('os'),1),),)", "not a number"),
        ("((('a',0,1),),) x", "instead of its end"),
        pytest.param("(" * 100_000, "word in quotes", id="deep"),
        pytest.param("(" + "(('a',1),('*EPS*',1))," * 1000 + ")", "more than 100,000 arcs", id="many epsilons"),
    ],
)
def test_bad_lattices(text, problem):
    with pytest.raises(SyntaxProblem, match=problem):
        read_plf(text, CDEC, {})
