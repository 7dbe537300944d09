"""Running a function over many items on threads. The function should release the GIL."""

import os
import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from hiero.core.errors import HieroError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    """`threads`, or by default the number of cores that this process may use."""
    if threads:
        if threads < 0:
            raise HieroError(f"threads cannot be {threads}. Give a positive number, or None for all cores.")
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shards(count: int, size: int) -> list[range]:
    """Cut `range(count)` into pieces. They do not depend on the thread count, so neither do sums over them."""
    return [range(start, min(start + size, count)) for start in range(0, count, size)]


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    ahead: int = 4,
    *,
    interruptible: bool = False,
) -> Iterator[Result]:
    """Like `map`, with at most about `ahead` items for each thread under way.

    A result is yielded as soon as it is ready, even while `items` is waiting on a pipe for its next line. With
    `interruptible`, Ctrl-C does not wait for a long native call: even one thread is then not the caller's.
    """
    threads = thread_count(threads)
    if threads == 1 and not interruptible:
        yield from map(function, items)
        return
    pending: queue.SimpleQueue[Future[Result] | BaseException | None] = queue.SimpleQueue()
    room = threading.Semaphore(threads * ahead)
    pool = ThreadPoolExecutor(threads)

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                # Raises, and so ends this thread, once the pool is shut. The context carries any limit on memory.
                pending.put(pool.submit(copy_context().run, function, item))
            pending.put(None)
        except BaseException as error:
            pending.put(error)

    threading.Thread(target=copy_context().run, args=[feed], daemon=True).start()
    wait = True
    try:
        while (entry := pending.get()) is not None:
            if isinstance(entry, BaseException):
                raise entry
            yield entry.result()
            room.release()
    except (KeyboardInterrupt, GeneratorExit):
        wait = not interruptible
        raise
    finally:
        pool.shutdown(wait, cancel_futures=True)
        room.release()
