"""Choosing where the shards of a job run."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from hiero.core.workers import Workers


def open_workers(scheduler: str | None, threads: int | None, folder: Path) -> AbstractContextManager[Workers]:
    """This machine, or the cluster at the address `scheduler`, whose workers must be able to reach `folder`."""
    if scheduler is None:
        return nullcontext(Workers(threads))
    from hiero.core.cluster import connect  # Dask is an extra, and slow to import

    return connect(scheduler, threads, folder)
