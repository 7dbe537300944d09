"""Running the shards of a job on this machine's cores. `cluster.py` gives the same methods on a Dask cluster.

    with Workers(threads).sharing(load_model, path) as run:
        for result in run(translate, shards):  # translate(model, shard)

Functions and their arguments must be picklable. Large data goes by the path of a file.
"""

import os
import secrets
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import islice
from typing import Any

from numpy.typing import ArrayLike, NDArray

from hiero.core.parallel import Item, Result, ordered_map, thread_count
from hiero.core.progress import Progress

SharingMap = Callable[[Callable[[Any, Any], Any], Iterable[Any]], Iterator[Any]]

_loaded: dict[str, object] = {}  # in a worker process: what `sharing` has loaded, by its key
_MOST_LOADED = 3  # runs may share a cluster
_loading = threading.Lock()


def call_with_loaded(key: str, function: Callable[[Any, Item], Result], item: Item, load: Callable[[], Any]) -> Result:
    with _loading:
        if key not in _loaded:
            for stale in list(_loaded)[: 1 - _MOST_LOADED]:  # a run that is killed cannot unload
                unload(stale)
            _loaded[key] = load()
        shared = _loaded[key]
    return function(shared, item)


def unload(key: str) -> None:
    _loaded.pop(key, None)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end if it does."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


class Workers:
    """This machine. Every method gives its results in the order of the items."""

    sentences_a_task = 1

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def batches(self, sentences: Iterable[Item]) -> Iterator[list[Item]]:
        """Runs of sentences, each long enough to be worth sending to a worker to translate."""
        rest = iter(sentences)
        return iter(lambda: list(islice(rest, self.sentences_a_task)), [])

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """For a function that releases the GIL."""
        return ordered_map(function, items, self.threads, ahead=2)

    def map_large(
        self, function: Callable[[Item, int, Progress], Result], items: list[Item], progress: Progress
    ) -> Iterator[Result]:
        """For `function(item, threads, progress)`, which fills a machine by itself."""

        def report(number: int, done: int, total: int | None) -> None:
            progress(1000 * number + 1000 * done // (total or 1), 1000 * len(items))

        return (function(item, self.threads, partial(report, number)) for number, item in enumerate(items))

    @contextmanager
    def sharing(self, load: Callable[..., Any], *arguments: Any, processes: int | None = None) -> Iterator[SharingMap]:
        """A map for `function(loaded, item)`, where `loaded = load(*arguments)` is made once in each process.

        Given a number of `processes`, the function is one that holds the GIL, and runs in up to that many.
        """
        count = min(processes or self.threads, self.threads)
        if processes is None or count == 1:
            loaded = load(*arguments)
            yield lambda function, items: ordered_map(partial(function, loaded), items, count, ahead=16)
            return
        from loky import ProcessPoolExecutor  # unlike multiprocessing's, it does not run the user's script again

        pool = ProcessPoolExecutor(count, initializer=_follow_parent, initargs=(os.getpid(),))
        call = partial(pool.submit, call_with_loaded, secrets.token_hex(8), load=partial(load, *arguments))
        try:
            yield lambda function, items: ordered_map(
                lambda item: call(function, item).result(), items, 2 * count, ahead=2, interruptible=True
            )
        finally:
            pool.shutdown(kill_workers=True)

    def reachable(self, array: NDArray[Any]) -> AbstractContextManager[ArrayLike]:
        """What to send to a worker in place of a large array. `np.asarray` turns it back."""
        return nullcontext(array)
