from pathlib import Path

import pytest

import hiero

DEMO = Path(__file__).resolve().parents[2] / "grammars" / "demo"


@pytest.fixture(scope="session")
def demo():
    """The lines of each file of the demo corpus, by its name."""
    return {path.name: path.read_text("utf-8").splitlines() for path in DEMO.glob("t*.*")}


@pytest.fixture(scope="session")
def demo_model(demo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "model"
    hiero.train("zh", "en", (demo["train.zh"], demo["train.en"]), folder, threads=1)
    return folder
