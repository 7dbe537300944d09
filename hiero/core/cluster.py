"""The workers of a Dask cluster. Tasks are pure functions of shared files, so Dask reruns those of a lost worker."""

import logging
import pickle
import secrets
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.core.errors import HieroError
from hiero.core.parallel import Item, Result
from hiero.core.progress import Progress, silent
from hiero.core.version import code_version
from hiero.core.workers import SharingMap, Workers, call_with_loaded, unload

try:
    import cloudpickle
    import distributed
except ImportError:
    raise HieroError('--scheduler needs Dask. Install it with: pip install "hiero-smt[dask]"') from None

_CONNECTION_SECONDS = 10


class _SharedArray:
    def __init__(self, path: Path) -> None:
        self.path = path

    def __array__(self, dtype: object = None, copy: bool | None = None) -> NDArray[Any]:
        return np.load(self.path, mmap_mode="r")


def _new_key() -> str:
    return f"hiero-{secrets.token_hex(8)}"


def _fill_worker(function: Callable[[Item, int, Progress], Result], item: Item) -> Result:
    return function(item, distributed.get_worker().state.nthreads, silent)


def _sealed(function: Callable[..., Any], *arguments: object) -> bytes:
    """A call as one pickle. Dask's own would rebuild arrays at any address, and native code needs them aligned."""
    return cloudpickle.dumps(partial(function, *arguments))


def _call(sealed: bytes, *shared: object) -> Any:
    return pickle.loads(sealed)(*shared)


def _run_task(version: str, folder: Path, sealed: bytes, *shared: object) -> bytes:
    """Every task checks its worker, since workers may join at any time."""
    if code_version() != version:
        raise HieroError("A worker has another version of Hiero. Install the same one on every machine.")
    if not folder.exists():
        raise HieroError(f"A worker cannot reach {folder}. Use a folder that has the same path on every machine.")
    return cloudpickle.dumps(_call(sealed, *shared))


class Cluster(Workers):
    """`threads` are for what this process does itself."""

    sentences_a_task = 25

    def __init__(self, client: distributed.Client, threads: int | None, folder: Path) -> None:
        super().__init__(threads)
        self.client, self.folder = client, folder

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn what goes wrong with the cluster into a cause and a remedy."""
        try:
            yield
        except ModuleNotFoundError as error:
            raise HieroError(f"A worker lacks the package {error.name}. Install Hiero on every machine.") from None
        except distributed.KilledWorker:
            remedy = "Give the workers more memory, and run the same command again"
            raise HieroError(f"One task has killed every worker that tried it. {remedy}.") from None
        except Exception as error:  # a client without its scheduler fails in a different way at each call
            lost = isinstance(error, distributed.client.FutureCancelledError | distributed.comm.CommClosedError)
            if lost or self.client.status != "running":
                raise HieroError("The Dask scheduler is gone. Start it, and run the same command again.") from None
            raise

    def map(
        self, function: Callable[..., Result], items: Iterable[Item], *shared: distributed.Future
    ) -> Iterator[Result]:
        pending: deque[distributed.Future] = deque()
        with self._explained():
            for number, item in enumerate(items):
                if number % 16 == 0:  # workers may come and go
                    ahead = 3 * max(sum(self.client.nthreads().values()), 1)
                task = partial(_run_task, code_version(), self.folder, _sealed(function, item))
                pending.append(self.client.submit(task, *shared, key=_new_key(), priority=-number))
                while len(pending) > ahead:
                    yield pickle.loads(pending.popleft().result())
            while pending:
                yield pickle.loads(pending.popleft().result())

    def map_large(
        self, function: Callable[[Item, int, Progress], Result], items: list[Item], progress: Progress
    ) -> Iterator[Result]:
        for done, result in enumerate(self.map(partial(_fill_worker, function), items), 1):
            progress(done, len(items))
            yield result

    @contextmanager
    def sharing(self, load: Callable[..., Any], *arguments: Any, processes: int | None = None) -> Iterator[SharingMap]:
        # As a task's result, the loader goes to each worker once, and outlives any of them.
        key = _new_key()
        with self._explained():
            loader = self.client.submit(partial(partial, _call, _sealed(load, *arguments)), key=key)
        yield lambda function, items: self.map(partial(call_with_loaded, key, function), items, loader)
        with suppress(OSError, HieroError), self._explained():
            self.client.run(unload, key, on_error="ignore")

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder that every worker can reach."""
        with tempfile.TemporaryDirectory(prefix="partial-", dir=self.folder, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    @contextmanager
    def reachable(self, array: NDArray[Any]) -> Iterator[ArrayLike]:
        with self.scratch() as folder:
            np.save(path := folder / "array.npy", array)
            yield _SharedArray(path)


@contextmanager
def _without_tracebacks() -> Iterator[None]:
    """Dask's client logs one when it loses the scheduler, which we report in a line."""

    def plain(record: logging.LogRecord) -> bool:
        return not record.exc_info

    (logger := logging.getLogger("distributed.client")).addFilter(plain)
    try:
        yield
    finally:
        logger.removeFilter(plain)


@contextmanager
def connect(address: str, threads: int | None, folder: Path) -> Iterator[Cluster]:
    """`address` is a scheduler's, or the path of its --scheduler-file."""
    place = {"scheduler_file": address} if Path(address).is_file() else {"address": address}
    try:
        client = distributed.Client(**place, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, KeyError, TypeError):
        remedy = "Start one with `dask scheduler`, and give its address as in tcp://HOST:8786"
        raise HieroError(f"No Dask scheduler answers at {address!r}. {remedy}.") from None
    with _without_tracebacks(), client:
        if not client.nthreads():
            logging.getLogger("hiero").warning("Waiting for a worker to join %s", address)
        cluster = Cluster(client, threads, folder.resolve())
        list(cluster.map(bool, [None]))  # so that a wrong set-up shows before any long stage
        yield cluster
