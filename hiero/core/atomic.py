"""Writing a file so that it appears whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hiero.core.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary name with the same suffixes, and rename it to `path` if the block succeeds."""
    given = Path(path)
    if given.is_dir():
        raise InputError(path, None, "this is a folder", "Give the name of a file to write")
    if given.exists() and not given.is_file():  # a device or a pipe must stay what it is
        yield given
        return
    final = given.resolve()
    if not final.parent.is_dir():
        raise InputError(path, None, "its folder does not exist", "Create the folder, or choose another path")
    partial = final.with_name(f".partial-{secrets.token_hex(4)}-{given.name}")
    try:
        yield partial
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
