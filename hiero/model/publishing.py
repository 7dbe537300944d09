"""Giving a finished model its name, so that it appears whole or not at all, and one run at a time."""

import ctypes
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hiero.core.errors import InputError
from hiero.model.folder import is_model, link_or_copy
from hiero.text.files import StrPath

TEMPORARY = "partial-"  # starts the name of whatever in a work folder is of no use to a later run
_RECORD = "training.json"  # in a model: the stages that made it, and the entries that they wrote
_LOCK, _REPLACED = "hiero.lock", "replaced"
_CURRENT_FOLDER, _EXCHANGE = -100, 2  # Linux's AT_FDCWD and RENAME_EXCHANGE


def check_name(path: StrPath) -> None:
    """`path` must be free, an empty folder or a model."""
    folder = Path(path).resolve()
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(path, None, "this is a file", "Give the name of a new folder")
    if not is_model(folder) and any(folder.iterdir()):
        raise InputError(path, None, "this folder is in use and is not a model", "Give the name of a new folder")
    if os.path.ismount(folder) or Path.cwd().is_relative_to(folder):
        problem = "a mount point or the current folder cannot be replaced"
        raise InputError(path, None, problem, "Give the name of a new folder inside it")


def name_taken(path: StrPath) -> InputError:
    return InputError(path, None, "a model is already there", "Choose another name, or replace it with --force")


def work_folder_of(model: StrPath) -> Path:
    final = Path(model).resolve()
    return final.with_name(f"{final.name}.work")


def _sweep(work: Path) -> None:
    for entry in work.glob(f"{TEMPORARY}*"):
        shutil.rmtree(entry, ignore_errors=True)


@contextmanager
def work_folder(model: StrPath) -> Iterator[Path]:
    """`MODEL.work`, locked against other runs. If no stage gets finished in it, it is removed again."""
    check_name(model)
    work = work_folder_of(model)
    if work.exists() and not (work / _LOCK).exists() and (work.is_file() or any(work.iterdir())):
        raise InputError(work, None, "training needs this name for its work", "Move it, or give -o another name")
    work.mkdir(parents=True, exist_ok=True)
    lock = FileLock(work / _LOCK, blocking=False)
    try:
        (work / _LOCK).touch()
        lock.acquire()
    except Timeout:
        raise InputError(model, None, "another run is writing this model", "Wait for it to end, or stop it") from None
    try:
        if (work / _REPLACED).exists():  # a run was killed between the two steps of `_swap`
            (work / _REPLACED).rename(work / f"{TEMPORARY}old" if Path(model).exists() else Path(model).resolve())
        _sweep(work)
        yield work
    finally:
        _sweep(work)
        if [entry.name for entry in work.glob("*")] == [_LOCK]:
            shutil.rmtree(work, ignore_errors=True)
        lock.release()


def _record_of(model: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        record = json.loads((model / _RECORD).read_bytes())
        return {"stages": list(record["stages"]), "entries": list(record["entries"])}
    return {"stages": [], "entries": []}


def stages_of(model: StrPath) -> list[str]:
    return _record_of(Path(model))["stages"]


def flush(folder: Path) -> None:
    """Get a folder's files on to the disk, before it takes a name that says they are whole."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                os.fsync(file.fileno())


def publish(new: Path, stages: list[str], path: StrPath, replace: bool) -> None:
    """Move `new`, which is in the work folder, to `path`. What training did not write into an older model stays."""
    # A tuned copy brings its original's record, which does not count corrections or the user's files as training's.
    entries = _record_of(new)["entries"] or sorted(entry.name for entry in new.iterdir() if entry.name != _RECORD)
    (new / _RECORD).write_text(json.dumps({"stages": stages, "entries": entries}, indent=1) + "\n")
    flush(new)
    final = Path(path).resolve()
    check_name(path)
    if not final.exists():
        new.rename(final)
        return
    if is_model(final) and not replace:
        raise name_taken(path)
    ours = {_RECORD, *entries, *_record_of(final)["entries"]}
    shutil.copytree(
        final,
        new,
        symlinks=True,
        ignore=lambda folder, _: ours if Path(folder) == final else (),
        copy_function=link_or_copy,
        dirs_exist_ok=True,
    )
    _swap(new, final)


def _swap(new: Path, final: Path) -> None:
    """In one step where the system can, so that there is no moment without a model."""
    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if not exchange or exchange(_CURRENT_FOLDER, bytes(new), _CURRENT_FOLDER, bytes(final), _EXCHANGE):
        old = final.rename(new.with_name(_REPLACED))
        new.rename(final)
        old.rename(new)


@contextmanager
def new_model(path: StrPath, force: bool = False) -> Iterator[Path]:
    """Yield an empty folder, which is published as `path` if the block succeeds."""
    with work_folder(path) as work:
        if is_model(path) and not force:
            raise name_taken(path)
        (new := work / f"{TEMPORARY}model").mkdir()
        yield new
        publish(new, [], path, force)
