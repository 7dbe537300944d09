from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from align.gold import score_links
from align.symmetrise import HEURISTICS, symmetrise
from hiero.core.ragged import Ragged

link_sets = st.sets(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=14)


def rows(*sets):
    return Ragged.from_rows(map(list, sets), 2)


def by_definition(forward, reverse, heuristic):
    plain = {"intersection": forward & reverse, "union": forward | reverse, "forward": forward, "reverse": reverse}
    if heuristic in plain:
        return plain[heuristic]
    links, size = forward & reverse, -1

    def free_words(i, j):
        return all(i != a for a, _ in links) + all(j != b for _, b in links)

    while size != len(links):
        size = len(links)
        for i, j in sorted(forward | reverse):
            if free_words(i, j) and links & set(product((i - 1, i, i + 1), (j - 1, j, j + 1))):
                links.add((i, j))
    for link in sorted(forward) + sorted(reverse) if "final" in heuristic else ():
        if free_words(*link) >= (2 if heuristic.endswith("-and") else 1):
            links.add(link)
    return links


@given(link_sets, link_sets)
def test_heuristics_follow_their_definitions(forward, reverse):
    for heuristic in HEURISTICS:
        found = symmetrise(rows([], forward), rows([], reverse), heuristic)
        assert list(map(tuple, found[1].tolist())) == sorted(by_definition(forward, reverse, heuristic))


def test_links_out_of_range_are_refused():
    with pytest.raises(ValueError, match="out of range"):
        symmetrise(rows([(-1, 0)]), rows([]))


def test_scores():
    links = rows([(0, 0), (1, 1), (2, 2)], [(0, 0)])
    scores = score_links(links, sure=rows([(0, 0), (3, 3)], [(1, 1)]), possible=rows([(1, 1)], []))
    assert scores == pytest.approx((2 / 4, 1 / 3, 2 / 5, 1 - 3 / 7))
