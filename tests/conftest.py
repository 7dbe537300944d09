import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import hiero

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The public measuring data, which is kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def run_hiero():
    """Run `hiero ARGUMENTS` and check its exit status. The result's stdout and stderr are text."""

    def run(*arguments, stdin="", status=0):
        data = stdin if isinstance(stdin, bytes) else stdin.encode()
        command = [sys.executable, "-m", "hiero", *map(str, arguments)]
        result = subprocess.run(command, input=data, capture_output=True, cwd=ROOT, timeout=300)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def demo():
    """The lines of each file of the demo corpus, by its name."""
    return {path.name: path.read_text("utf-8").splitlines() for path in (ROOT / "grammars" / "demo").glob("t*.*")}


@pytest.fixture(scope="session")
def demo_model(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "model"
    hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), folder, threads=1)
    return folder


@pytest.fixture(scope="session")
def demo_translator(demo_model):
    return hiero.Translator(demo_model, threads=1)
