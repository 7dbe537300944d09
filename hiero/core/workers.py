"""Where the shards of a stage run: on this machine's cores, or on a Dask cluster that shares its folders."""

from collections.abc import Callable, Iterable, Iterator

from hiero.core.parallel import Item, Result, ordered_map, thread_count


class Workers:
    """This machine. Functions and items must be picklable, and large data goes by the path of an array file."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in order, for a function that releases the GIL."""
        return ordered_map(function, items, self.threads)
