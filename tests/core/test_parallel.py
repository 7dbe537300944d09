import queue

import pytest

from hiero.core.errors import HieroError
from hiero.core.parallel import ordered_map, shards


@pytest.mark.parametrize("threads", [1, 3])
def test_results_keep_their_order(threads):
    assert list(ordered_map(lambda n: sum(range(n)), range(300, 0, -1), threads)) == [
        n * (n - 1) // 2 for n in range(300, 0, -1)
    ]


def test_a_result_comes_before_the_next_item_exists():
    items = queue.SimpleQueue()
    results = ordered_map(str, iter(items.get, None), threads=2)
    for number in range(3):
        items.put(number)
        assert next(results) == str(number)
    items.put(None)
    assert list(results) == []


def test_errors_come_after_the_results_before_them():
    def items():
        yield from (1, 2)
        raise KeyError

    for results, error in ((ordered_map(abs, items(), 2), KeyError), (ordered_map(abs, [1, 2, "x"], 2), TypeError)):
        assert [next(results), next(results)] == [1, 2]
        with pytest.raises(error):
            next(results)


def test_shards_cover_the_range():
    assert shards(5, 2) == [range(2), range(2, 4), range(4, 5)]


def test_a_negative_number_of_threads_is_named():
    with pytest.raises(HieroError, match="threads cannot be -1"):
        list(ordered_map(abs, [1], -1))
