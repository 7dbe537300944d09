import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def contents():
    """The bytes of each file of a model, but for its report, which has times in it."""

    def read(model):
        files = (path for path in model.rglob("*") if path.is_file() and path.name != "report.txt")
        return {path.relative_to(model): path.read_bytes() for path in files}

    return read


@pytest.fixture(scope="session")
def train_arguments():
    return ["train", "-s", "zh", "-t", "en", "--corpus", *(ROOT / f"grammars/demo/train.{end}" for end in ("zh", "en"))]


@pytest.fixture(scope="session")
def start_python():
    """Start `python ARGUMENTS` in a process group of its own, with pipes for its output."""

    def start(*arguments):
        return subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            cwd=ROOT,
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            process_group=0,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
        )

    return start
