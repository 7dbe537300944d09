"""What every command shares."""

import shutil
import sys

import pytest

import hiero
from hiero.cli.main import main


@pytest.fixture
def run(monkeypatch):
    """Run a command in this process, and give its exit status or its error."""

    def exit_of(*arguments):
        monkeypatch.setattr(sys, "argv", ["hiero", *map(str, arguments)])
        monkeypatch.setattr("hiero.cli.main.stop_on_signals", lambda: None)
        with pytest.raises(SystemExit) as leaving:
            main()
        return leaving.value.code

    return exit_of


def test_the_version_is_printed(run, capsys):
    assert (run("--version"), capsys.readouterr().out) == (0, f"hiero {hiero.__version__}\n")


@pytest.mark.parametrize(
    "command",
    [
        "tokenize -l zh FILE",
        "score FILE --ref FILE",
        "unk train --raw FILE",
        "unk list FILE",
        "unk examples FILE",
        "unk score FILE FILE",
        "grammar pack FILE",
        "grammar convert FILE",
        "links symmetrise FILE FILE",
        "explain model 泵 --glossary FILE",
    ],
)
def test_no_output_replaces_an_input(run, command, tmp_path):
    (file := tmp_path / "file").write_text("0-0\n")
    arguments = (file if argument == "FILE" else argument for argument in command.split())
    assert "would replace an input" in run(*arguments, "-o", file)
    assert file.read_text() == "0-0\n"


@pytest.mark.parametrize("command", ["translate", "explain"])
def test_no_output_replaces_a_part_of_the_model(run, command, demo_model, tmp_path):
    model = shutil.copytree(demo_model, tmp_path / "model")
    for name in ("model.json", "memory/keys.bin"):
        assert "would replace an input" in run(command, model, "-o", model / name)
