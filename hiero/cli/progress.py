"""Progress on standard error. Bars show only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from hiero.core.progress import Progress, silent


@contextmanager
def progress_bar(description: str, shown: bool = True) -> Iterator[Progress]:
    if not (shown and sys.stderr.isatty()):
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress as Bars

    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)


def stage_progress(stage: str) -> AbstractContextManager[Progress]:
    """A bar on a terminal, and a line in a log."""
    if not sys.stderr.isatty():
        print(f"{stage}...", file=sys.stderr)
    return progress_bar(stage)
