"""The model folder: what it holds, and writing it so that it appears whole or not at all."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from hiero.core.atomic import replacing
from hiero.core.errors import DamagedFileError, HieroError, InputError
from hiero.model.reordering import Reordering
from hiero.text.files import StrPath

FORMAT, VERSION = "hiero model", 1
SETTINGS, TEXT, INDEX, LANGUAGE_MODEL, REPORT = "model.json", "text", "index.bin", "lm.bin", "report.txt"
PREVIOUS_SETTINGS = "model.previous.json"  # as they were before hiero tune
NETWORK = "network.bin"
MEMORY, CORRECTIONS = "memory", "corrections.json"


@dataclass(frozen=True)
class Settings:
    weights: dict[str, float]
    pop_limit: int = 200
    max_span: int = 15
    sample_size: int = 300
    reordering: Reordering = field(default_factory=Reordering)

    def save(self, folder: Path) -> None:
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        with replacing(folder / SETTINGS) as path:
            path.write_text(json.dumps(content, indent=1) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path, content = folder / SETTINGS, _read_settings(folder)
        if content is None and path.is_file() and (folder / INDEX).is_file():
            raise DamagedFileError(path, "it is not the JSON of a model")
        if content is None:
            problem = "this is not a Hiero model" if folder.exists() else "there is no such folder"
            raise InputError(folder, None, problem, "Give a folder that hiero train wrote")
        numbers = {name: content.get(name) for name in ("version", "pop_limit", "max_span", "sample_size")}
        if isinstance(version := numbers["version"], int) and version > VERSION:
            problem = f"this model has format version {version}, and this Hiero reads up to {VERSION}"
            raise InputError(folder, None, problem, "Upgrade Hiero")
        for name, number in numbers.items():
            if not isinstance(number, int) or not 0 < number < 2**31:
                raise DamagedFileError(path, f"{name} is not a positive whole number")
        weights = content.get("weights")
        if not isinstance(weights, dict) or not all(
            isinstance(w, int | float) and abs(w) < 1e9 for w in weights.values()
        ):
            raise DamagedFileError(path, "its weights are not all numbers of a usable size")
        try:
            reordering = Reordering(**content.get("reordering", {}))
        except (TypeError, HieroError):
            raise DamagedFileError(path, "its settings for reordering are unreadable") from None
        return cls(weights, content["pop_limit"], content["max_span"], content["sample_size"], reordering)


def _read_settings(folder: Path) -> dict[str, Any] | None:
    """The content of a model's settings file, or None if the folder is not a model."""
    try:
        content = json.loads((folder / SETTINGS).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) and content.get("format") == FORMAT else None


def share(source: StrPath, copy: StrPath) -> None:
    """Copy a file. Binary files are never changed in place, so a hard link will do where the file system has them."""
    Path(copy).unlink(missing_ok=True)
    if Path(source).suffix == ".bin":
        with suppress(OSError):
            return os.link(source, copy)
    shutil.copyfile(source, copy)


def share_folder(source: Path, copy: Path) -> None:
    shutil.copytree(source, copy, copy_function=share, dirs_exist_ok=True)


def _check_free(path: StrPath, force: bool) -> None:
    folder = Path(path).resolve()
    if not folder.exists():
        return
    if not folder.is_dir():
        raise InputError(path, None, "this is a file", "Give the name of a new folder")
    if _read_settings(folder) is None:
        if any(folder.iterdir()):
            raise InputError(path, None, "this folder is in use and is not a model", "Give the name of a new folder")
    elif not force:
        raise InputError(path, None, "a model is already there", "Choose another name, or replace it with --force")
    if os.path.ismount(folder) or Path.cwd().is_relative_to(folder):
        problem = "a mount point or the current folder cannot be replaced"
        raise InputError(path, None, problem, "Give the name of a new folder inside it")


@contextmanager
def new_model(path: StrPath, force: bool = False) -> Iterator[Path]:
    """Yield a temporary folder, and rename it to `path` if the block succeeds.

    `path` may be an empty folder or, with `force`, a model. Files that a user keeps in that model's folder stay.
    """
    _check_free(path, force)
    final = Path(path).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    partial, old = (final.with_name(f"{final.name}.{state}-{secrets.token_hex(4)}") for state in ("partial", "old"))
    partial.mkdir()
    try:
        yield partial
    except BaseException:
        shutil.rmtree(partial, ignore_errors=True)
        raise
    try:
        _check_free(path, force)
    except InputError:
        raise InputError(path, None, "the name was taken during training", f"The new model is in {partial}") from None
    if not final.exists():
        partial.rename(final)
        return
    final.rename(old)
    partial.rename(final)
    for entry in list(old.iterdir()):
        if not (final / entry.name).exists():
            entry.rename(final / entry.name)
    shutil.rmtree(old)
