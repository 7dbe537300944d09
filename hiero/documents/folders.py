"""Translating a folder of documents, in a run that can be stopped and started again.

A record for each document says what it was made from, and what was written. A translation that is up to date is not
made again, and one that somebody has edited is never replaced.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from hiero.checks.findings import Findings
from hiero.core.atomic import replacing
from hiero.core.errors import HieroError, InputError
from hiero.core.progress import Progress, silent
from hiero.documents.files import translate_document
from hiero.documents.formats import DOCUMENT_TYPES, OTHER_DOCUMENTS
from hiero.model.translator import Translator
from hiero.text.files import StrPath, file_type

RECORDS = ".hiero"
Status = Literal["translated", "up to date", "kept", "failed"]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _documents(folder: Path, output: Path) -> Iterator[Path]:
    """Without hidden files, Word's lock files and earlier translations."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.resolve() == output or (path / RECORDS).is_dir():
            continue
        if path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            yield from _documents(path, output)
        elif path.is_dir() or file_type(path) in (*DOCUMENT_TYPES, *OTHER_DOCUMENTS):
            yield path


class _Run:
    def __init__(self, translator: Translator, folder: Path, output: Path, encoding: str, force: bool) -> None:
        self._translator, self._folder, self._output = translator, folder, output
        self._encoding, self._force = encoding, force

    def _record_path(self, name: Path) -> Path:
        return self._output / RECORDS / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}.json"

    def _record(self, name: Path) -> tuple[list[Any], list[str], Findings]:
        """What the translation was made from, the digests of the last two that were written, and its findings."""
        try:
            record = json.loads(self._record_path(name).read_bytes())
            return record["made_from"], list(record["written"]), Findings.load(record["findings"])
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return [], [], Findings(name.as_posix())

    def translate(self, name: Path) -> tuple[Status, Findings]:
        source, target = self._folder / name, self._output / name
        if not source.is_file():
            raise InputError(source, None, "this is a link, or cannot be read", "Copy the documents into the folder")
        made_from = [_digest(source), self._translator.fingerprint, self._encoding]
        before, written, findings = self._record(name)
        present = _digest(target) if target.exists() else None
        if present and [present] == written[:1] and before == made_from:
            return "up to date", findings
        if present and present not in written and not self._force:
            if not written:
                raise InputError(target, None, "Hiero did not write this file", "Move it, or replace it with --force")
            if before[:1] != made_from[:1]:
                raise InputError(target, None, "it was edited, and its source has changed", "Move it, or use --force")
            findings.notes.append("Its translation has been edited since, and is kept. --force replaces it.")
            return "kept", findings
        target.parent.mkdir(parents=True, exist_ok=True)
        with replacing(target) as partial:
            findings = translate_document(self._translator, source, partial, encoding=self._encoding)
            findings.name = name.as_posix()
            if not self._force and present != (_digest(target) if target.exists() else None):
                raise InputError(target, None, "it was edited during the run, and is kept", "Move it, or use --force")
            # The record comes first, and knows the older file too: the run may be cut off between the two.
            record = {"made_from": made_from, "written": [_digest(partial), present], "findings": asdict(findings)}
            with replacing(self._record_path(name)) as path:
                path.write_text(json.dumps(record))
        return "translated", findings


def translate_folder(
    translator: Translator,
    folder: StrPath,
    output: StrPath,
    *,
    encoding: str = "utf-8",
    force: bool = False,
    progress: Progress = silent,
    on_document: Callable[[Status, Findings], None] = lambda status, findings: None,
) -> list[Findings]:
    """Each document goes to the same place under `output`. One that fails has its `error`, and the run goes on."""
    folder, output = Path(folder), Path(output)
    if folder.resolve().is_relative_to(output.resolve()) or output.is_file():
        raise InputError(output, None, "this is a file, or holds the documents", "Give -o a folder of its own")
    names = [path.relative_to(folder) for path in _documents(folder, output.resolve())]
    if not names:
        raise InputError(
            folder, None, "there is no document in it", f"Give files ending in {', '.join(DOCUMENT_TYPES)}"
        )
    (output / RECORDS).mkdir(parents=True, exist_ok=True)
    run, results = _Run(translator, folder, output, encoding, force), []
    try:
        lock = FileLock(output / RECORDS / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(output, None, "another run is writing here", "Wait for it, or choose another folder") from None
    with lock:
        for name in names:
            try:
                status, findings = run.translate(name)
            except (HieroError, OSError) as error:
                status, findings = "failed", Findings(name.as_posix(), error=str(error))
            results.append(findings)
            on_document(status, findings)
            progress(len(results), len(names))
    return results
