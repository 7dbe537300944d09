"""The threads that do the server's work, and the bounded queue before them."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from hiero.core.parallel import thread_count
from hiero.web.refusal import Refusal

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """At most `queue` requests are at work or waiting. They take turns by the line, so a long one holds up no other."""

    def __init__(self, threads: int | None, queue: int) -> None:
        self._threads, self.queue, self._admitted = thread_count(threads), queue, 0
        self._pool = ThreadPoolExecutor(self._threads)

    async def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        if self._admitted >= self.queue:
            raise Refusal(429, f"The server's queue of {self.queue:,} requests is full. Try again in a moment.")
        loop, pending = asyncio.get_running_loop(), iter(enumerate(items))
        results: dict[int, Result] = {}

        async def work() -> None:
            for number, item in pending:
                results[number] = await loop.run_in_executor(self._pool, function, item)

        # Twice the threads, so that each has its next item while the event loop hands back the last.
        tasks = [asyncio.create_task(work()) for _ in items[: 2 * self._threads]]
        self._admitted += 1
        try:
            await asyncio.gather(*tasks)
        finally:
            self._admitted -= 1
            for task in tasks:
                task.cancel()
        return [results[number] for number in range(len(items))]

    async def run(self, function: Callable[[], Result]) -> Result:
        return (await self.map(lambda _: function(), [None]))[0]
