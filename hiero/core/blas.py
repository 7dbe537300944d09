"""Keeping numpy's matrix products on the calling thread. Ours are small, so its own threads would only spin."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

import numpy  # noqa: F401  (the controller finds only libraries that are loaded)
from threadpoolctl import ThreadpoolController

_lock, _limit, _users = threading.Lock(), ExitStack(), 0


@lru_cache(1)
def _controller(modules: int) -> ThreadpoolController:
    """Finding the libraries is slow, so it is done again only after an import, such as scipy's, may have added one."""
    return ThreadpoolController()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The setting is the whole process's, so it holds while any thread is inside, and is then put back."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller(len(sys.modules)).limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
