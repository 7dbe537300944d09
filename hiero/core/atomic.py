"""Writing a file so that it appears whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hiero.core.errors import InputError

_NAME_END = 50  # characters: enough for the suffixes, and within every limit on the length of a name
_unfinished: set[Path] = set()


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
    partial = final.with_name(f".partial-{secrets.token_hex(4)}-{given.name[-_NAME_END:]}")
    try:
        partial.touch()
    except OSError as error:
        problem = f"it cannot be written ({str(error.strerror).lower()})"
        raise InputError(path, None, problem, "Choose another path") from None
    _unfinished.add(partial)
    try:
        if final.exists():  # a private file stays private
            partial.chmod(final.stat().st_mode | stat.S_IWUSR)
        yield partial
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
        _unfinished.discard(partial)


def discard_unfinished() -> None:
    """Remove what any thread is still writing, for a process that is about to end without unwinding."""
    for partial in list(_unfinished):
        with suppress(OSError):
            partial.unlink()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise now what `replacing` would raise after the work is done."""
    with suppress(InterruptedError), replacing(path):
        raise InterruptedError
