"""Stages, and the work folder that keeps their results, so that no finished stage is ever run twice.

    def count_words(job: Job, tokens: Path, *, least: int) -> None:  # reads folders, and writes into job.folder
        ...

    counts = Stage("Counting", count_words, tokens, least=2)  # `tokens` is another Stage; nothing runs yet
    folder = work.result(counts)

A stage's folder is named by a fingerprint of the program, its settings and its inputs, and appears only when whole.
"""

import hashlib
import json
import secrets
import shutil
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from hiero.core.errors import HieroError
from hiero.core.progress import Progress
from hiero.core.spill import Spill
from hiero.core.version import code_version
from hiero.core.workers import Workers
from hiero.model.publishing import TEMPORARY, flush
from hiero.model.report import Meter, Report, StageProgress

MODEL = "model"  # the part of a stage's folder that goes into the model
_REPORT, _SCRATCH = "report.json", "scratch"
_METER_SECONDS = 0.05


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


class Stage:
    """A call of `function(job, *inputs, **settings)`.

    Arguments are JSON values, dataclasses of them, stages, or lists of stages. Each stage arrives as its folder.
    """

    def __init__(self, title: str, function: Callable[..., None], *inputs: Any, **settings: Any) -> None:
        self.title, self.function, self.inputs, self.settings = title, function, inputs, settings
        self.needs: list[Stage] = []
        described = json.dumps([code_version(), function.__module__, inputs, settings], default=self._describe)
        self.name = f"{function.__name__}-{hashlib.sha256(described.encode()).hexdigest()[:20]}"

    def _describe(self, argument: Any) -> object:
        if isinstance(argument, Stage):
            self.needs.append(argument)
            return argument.name
        return asdict(argument)


def _content_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.name != _REPORT:
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:20]


def _run_aside(function: Callable[[], None], meanwhile: Callable[[], None]) -> None:
    """Run `function` on another thread, so that Ctrl-C reaches this one even during a long native call."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            function()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while wait([outcome], _METER_SECONDS).not_done:
        meanwhile()
    outcome.result()


class Work:
    """Given a `refusal`, that is raised instead of running any stage that is not yet finished."""

    def __init__(
        self, folder: Path, workers: Workers, memory: int, progress: StageProgress, refusal: HieroError | None = None
    ) -> None:
        self.folder, self.workers, self.memory, self.progress, self.refusal = folder, workers, memory, progress, refusal
        self.report = Report()
        self._seen: set[str] = set()

    def temporary(self) -> Path:
        """A new folder, which goes when the run ends."""
        return _made(self.folder / f"{TEMPORARY}{secrets.token_hex(4)}")

    def read(self, function: Callable[..., None], *arguments: Any) -> Stage:
        """Run a stage that takes in the user's files, which may be pipes. Its fingerprint is that of what it stores."""
        stage = Stage("Reading", function)
        written = self._run(stage, arguments, {})
        stage.name = f"{TEMPORARY}input-{_content_digest(written)}"
        if not (self.folder / stage.name).exists():
            written.rename(self.folder / stage.name)
        self._take_up(stage, reused=False)
        return stage

    def result(self, stage: Stage) -> Path:
        """The stage's folder. It and the stages before it run now, unless their results are there."""
        folder = self.folder / stage.name
        reused = folder.is_dir()
        if not reused:
            if self.refusal:
                raise self.refusal
            inputs, settings = self._resolved(stage.inputs), {k: self._resolved(v) for k, v in stage.settings.items()}
            written = self._run(stage, inputs, settings)
            flush(written)
            written.rename(folder)
        self._take_up(stage, reused)
        return folder

    def _resolved(self, argument: Any) -> Any:
        if type(argument) in (list, tuple):
            return type(argument)(map(self._resolved, argument))
        return self.result(argument) if isinstance(argument, Stage) else argument

    def _run(self, stage: Stage, inputs: tuple[Any, ...], settings: dict[str, Any]) -> Path:
        folder, report, abandoned = self.temporary(), Report(), threading.Event()
        spill, meter = Spill(self.memory, folder), Meter()

        def advance(done: int, total: int | None) -> None:
            if abandoned.is_set():
                raise KeyboardInterrupt
            bar(done, total)

        def run() -> None:
            with spill.active():
                stage.function(Job(folder, report, advance, self.workers, self.memory), *inputs, **settings)

        def watch() -> None:
            meter.sample()
            spill.make_room()

        try:
            with self.progress(stage.title) as bar:
                _run_aside(run, watch)
        finally:
            abandoned.set()
        report.costs[stage.title] = meter.cost()
        shutil.rmtree(folder / _SCRATCH, ignore_errors=True)
        report.save(folder / _REPORT)
        return folder

    def _take_up(self, stage: Stage, reused: bool) -> None:
        """Add the reports of a stage and of those before it to the run's."""
        if stage.name not in self._seen:
            self._seen.add(stage.name)
            for earlier in stage.needs:
                self._take_up(earlier, reused=True)
            if (path := self.folder / stage.name / _REPORT).is_file():
                self.report.add(Report.load(path), reused)

    def discard_unused(self) -> None:
        """Give up the results of other inputs and settings than this run's."""
        for folder in [report.parent for report in self.folder.glob(f"*/{_REPORT}")]:
            if folder.name not in self._seen:
                folder.rename(self.temporary() / folder.name)
