"""What the benchmark scripts share: running a command under a meter, unpacking data, and printing a table."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

HIERO = (sys.executable, "-m", "hiero")


class Cost(NamedTuple):
    cpu_seconds: float  # user and system, child processes included
    wall_seconds: float
    peak_megabytes: float
    log: str  # standard error


def measure(
    command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None, cwd: Path | None = None
) -> Cost:
    """Run a command to its end. Exit with its log if it fails."""
    with ExitStack() as files:
        log = files.enter_context(tempfile.TemporaryFile())
        start = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command],
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL,
            stderr=log,
            cwd=cwd,
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        text = log.read().decode(errors="replace")
    if process.returncode:
        sys.exit(f"{command[0]} failed with status {process.returncode}:\n{text[-2000:]}")
    return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss / 1024, text)


def unpacked(path: Path, folder: Path) -> Path:
    """A plain copy of a compressed file, so that no contestant is timed on decompression."""
    plain = folder / f"{path.parent.name}.{path.stem}"
    if not plain.exists():
        with xopen(path, "rb") as source, plain.open("wb") as copy:
            shutil.copyfileobj(source, copy)
    return plain


def model_contents(model: Path) -> dict[Path, bytes]:
    """Every file but the report, which has times in it."""
    files = (path for path in model.rglob("*") if path.is_file() and path.name != "report.txt")
    return {path.relative_to(model): path.read_bytes() for path in files}


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the measuring data")
    parser.add_argument("--peers", type=Path, help="a folder of the peers' binaries; without it, only Hiero runs")
    parser.add_argument("--work", type=Path, required=True, help="an existing folder for large intermediate files")
    return parser


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, a row as soon as it is measured."""
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header), flush=True)
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
