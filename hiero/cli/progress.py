"""Progress bars on standard error. They show only on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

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
