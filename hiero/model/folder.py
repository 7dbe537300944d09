"""The model folder: what it holds."""

import json
import os
import shutil
import stat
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
NETWORK, COUNT_MODEL, SENSES = "network.bin", "counts.bin", "senses.bin"
GRAMMAR = "grammar.bin"  # in an export, in the place of the index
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
        if content is None and path.is_file() and (folder / LANGUAGE_MODEL).is_file():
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


def is_model(folder: StrPath) -> bool:
    return _read_settings(Path(folder)) is not None


def link_or_copy(source: StrPath, copy: StrPath) -> None:
    try:
        os.link(source, copy)
    except OSError:  # not every file system has hard links
        shutil.copy2(source, copy)


def share(source: StrPath, copy: StrPath) -> None:
    """Copy a file. Binary files are never changed in place, so they need not take up room twice."""
    Path(copy).unlink(missing_ok=True)
    (link_or_copy if Path(source).suffix == ".bin" else shutil.copy2)(source, copy)


def share_folder(source: Path, copy: Path) -> None:
    """The copy is as private as the original, but its owner can change it even if that is read-only."""
    shutil.copytree(source, copy, copy_function=share, dirs_exist_ok=True)
    for path in (copy, *copy.rglob("*")):
        if path.suffix != ".bin":
            path.chmod(path.stat().st_mode | stat.S_IWUSR)
