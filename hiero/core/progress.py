"""How a long stage reports its progress: it calls `progress(done, total)`, with a total of None if that is unknown."""

from collections.abc import Callable

Progress = Callable[[int, int | None], None]


def silent(done: int, total: int | None) -> None:
    """Report nothing."""
