"""Stages, and the work folder that keeps their results, so that no finished stage is ever run twice.

    def count_words(job: Job, tokens: Path, *, least: int) -> None:  # reads folders, and writes into job.folder
        ...

    counts = Stage("Counting", count_words, tokens, least=2)  # `tokens` is another Stage; nothing runs yet
    folder = work.result(counts)

A stage's folder is named by a fingerprint of the program, its settings and its inputs, and appears only when whole.
"""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from hiero.core.errors import InputError
from hiero.core.progress import Progress
from hiero.core.workers import Workers
from hiero.model.report import Report, StageProgress
from hiero.text.files import StrPath

MODEL = "model"  # the part of a stage's folder that goes into the model
_REPORT, _LOCK, _SCRATCH, _READ = "report.json", "hiero.lock", "scratch", "input-"


@dataclass(frozen=True)
class Job:
    """What a stage runs with. None of it may change the stage's result."""

    folder: Path  # for its results
    report: Report  # for its counts, which are kept with them
    progress: Progress
    workers: Workers
    memory: int  # bytes

    @property
    def threads(self) -> int:
        return self.workers.threads

    @property
    def model(self) -> Path:
        """For results that belong in the model, under the names that they have there."""
        return _made(self.folder / MODEL)

    @property
    def scratch(self) -> Path:
        """For files that are removed when the stage ends. Every worker can reach it."""
        return _made(self.folder / _SCRATCH)


def _made(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    return folder


@cache
def _program() -> list[tuple[str, int, int]]:
    """Changes with any of our code, so that an upgrade never takes up the results of an older version."""
    root = Path(__file__).parents[2]
    files = (path for package in ("hiero", "align", "unk") for path in (root / package).rglob("*"))
    code = sorted(path for path in files if path.suffix in (".py", ".so", ".pyd"))
    return [(path.name, (status := path.stat()).st_size, status.st_mtime_ns) for path in code]


class Stage:
    """A call of `function(job, *inputs, **settings)`.

    Arguments are JSON values, dataclasses of them, stages, or lists of stages. Each stage arrives as its folder.
    """

    def __init__(self, title: str, function: Callable[..., None], *inputs: Any, **settings: Any) -> None:
        self.title, self.function, self.inputs, self.settings = title, function, inputs, settings
        self.needs: list[Stage] = []
        described = json.dumps([_program(), function.__module__, inputs, settings], default=self._describe)
        self.name = f"{function.__name__}-{hashlib.sha256(described.encode()).hexdigest()[:20]}"

    def _describe(self, argument: Any) -> object:
        if isinstance(argument, Stage):
            self.needs.append(argument)
            return argument.name
        return asdict(argument)


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _content_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _files(folder):
        if path.name != _REPORT:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:20]


class Work:
    def __init__(self, folder: Path, workers: Workers, memory: int, progress: StageProgress) -> None:
        self.folder, self.workers, self.memory, self.progress = folder, workers, memory, progress
        self.report = Report()
        self._seen: set[str] = set()

    def read(self, function: Callable[..., None], *arguments: Any) -> Stage:
        """Run a stage that takes in the user's files, which may be pipes. Its fingerprint is that of what it stores."""
        stage = Stage("Reading", function)
        with self._running(stage.title) as job:
            function(job, *arguments)
        stage.name = _READ + _content_digest(job.folder)
        shutil.rmtree(self.folder / stage.name, ignore_errors=True)
        job.folder.rename(self.folder / stage.name)
        self._take_up(stage, reused=False)
        return stage

    def result(self, stage: Stage) -> Path:
        """The stage's folder. It and the stages before it run now, unless their results are there."""
        folder = self.folder / stage.name
        reused = folder.is_dir()
        if not reused:
            inputs, settings = self._resolved(stage.inputs), {k: self._resolved(v) for k, v in stage.settings.items()}
            with self._running(stage.title) as job:
                stage.function(job, *inputs, **settings)
            for path in _files(job.folder):  # a full disk may show only now
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            job.folder.rename(folder)
        self._take_up(stage, reused)
        return folder

    def _resolved(self, argument: Any) -> Any:
        if type(argument) in (list, tuple):
            return type(argument)(map(self._resolved, argument))
        return self.result(argument) if isinstance(argument, Stage) else argument

    @contextmanager
    def _running(self, title: str) -> Iterator[Job]:
        folder, report = _made(self.folder / f"partial-{secrets.token_hex(4)}"), Report()
        try:
            with report.timed(title, self.progress(title)) as bar:
                yield Job(folder, report, bar, self.workers, self.memory)
            shutil.rmtree(folder / _SCRATCH, ignore_errors=True)
            report.save(folder / _REPORT)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def _take_up(self, stage: Stage, reused: bool) -> None:
        """Add the reports of a stage and of those before it to the run's."""
        if stage.name not in self._seen:
            self._seen.add(stage.name)
            for earlier in stage.needs:
                self._take_up(earlier, reused=True)
            if (path := self.folder / stage.name / _REPORT).is_file():
                self.report.add(Report.load(path), reused)

    def keep_only(self, stages: list[Stage]) -> None:
        """Remove every result but those of `stages`."""
        kept = {stage.name for stage in stages}
        for folder in self.folder.glob("*/"):
            if folder.is_dir() and folder.name not in kept:
                shutil.rmtree(folder.rename(self.folder / f"partial-{secrets.token_hex(4)}"), ignore_errors=True)


@contextmanager
def work_folder(model: StrPath) -> Iterator[Path]:
    """`MODEL.work`, locked against other runs. If the block fails before any work is done, nothing is left."""
    final = Path(model).resolve()
    folder = final.with_name(f"{final.name}.work")
    if folder.exists() and not (folder / _LOCK).exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(folder, None, "training needs this name for its work", "Move it, or give -o another name")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(model, None, "another run is writing this model", "Wait for it to end, or stop it") from None
    try:
        for unfinished in folder.glob("partial-*"):
            shutil.rmtree(unfinished, ignore_errors=True)
        yield folder
    finally:
        if all(entry.name.startswith((_LOCK, _READ)) for entry in folder.iterdir()):
            shutil.rmtree(folder, ignore_errors=True)
        lock.release()
