import errno
import os
import resource
import signal
import subprocess
import sys

import pytest

import hiero
from hiero.model import work

# Dies without warning just before its nth renaming of a folder: every moment at which a result becomes visible.
KILLED = """
import os, signal, sys
from pathlib import Path
from hiero.cli.main import main

left, rename = int(sys.argv.pop(1)), Path.rename
def dying(path, name):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(path, name)
Path.rename = dying
main()
"""

# A command that writes a file, and then stays in native code, where Python handles no signal.
STUCK = """
import hashlib, sys
from hiero.cli import demo, main
from hiero.core.atomic import replacing

def command(output: str):
    with replacing(output):
        print("stuck", flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)
demo.command = command
main.main()
"""


@pytest.fixture
def train(demo, tmp_path):
    return lambda target=demo["train.en"], **options: hiero.train(
        "zh", "en", (demo["train.zh"], target), tmp_path / "model", threads=1, **options
    )


def test_only_stages_whose_inputs_or_settings_changed_run_again(train, demo, demo_model, contents, tmp_path):
    train(lm_order=3, tuning=hiero.TuningOptions(rounds=1))
    assert set(train(force=True).costs) == {"Reading", "Language model", "Tuning"}
    assert contents(tmp_path / "model") == contents(demo_model)
    assert set(train().costs) == {"Reading"}
    changed = train(["The pump stops.", *demo["train.en"][1:]], tuning=hiero.TuningOptions(rounds=1), force=True)
    assert not changed.reused


def test_runs_that_are_killed_add_up_to_the_same_model(start_python, train_arguments, run_hiero, contents, tmp_path):
    arguments = [*train_arguments, "--rounds", 1, "--threads", 1, "-o"]
    run_hiero(*arguments, tmp_path / "whole")
    for renamings in (2, 4, 5):
        with start_python("-c", KILLED, renamings, *arguments, tmp_path / "model") as process:
            assert process.wait() == -signal.SIGKILL
        assert not (tmp_path / "model").exists()
    assert "Tokenising..." not in run_hiero(*arguments, tmp_path / "model").stderr
    assert contents(tmp_path / "model") == contents(tmp_path / "whole")
    assert not list(tmp_path.glob("model.work/partial-*"))


def test_a_full_disk_leaves_the_old_model_and_no_half_stage(train, train_arguments, demo_model, contents, tmp_path):
    train(lm_order=2, tuning=hiero.TuningOptions(rounds=1))
    old, room = contents(tmp_path / "model"), (demo_model / "lm.bin").stat().st_size - 1
    result = subprocess.run(
        [sys.executable, "-B", "-m", "hiero", *train_arguments, "--force", "-o", tmp_path / "model"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and result.stderr.endswith("Make room, and run the same command again.\n")
    assert contents(tmp_path / "model") == old
    train(force=True)
    assert contents(tmp_path / "model") == contents(demo_model)


def test_a_stage_that_the_disk_refuses_late_is_not_kept(train, monkeypatch, tmp_path):
    def flush(folder):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(work, "flush", flush)
    with pytest.raises(OSError):
        train()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_any_command_in_native_code_and_leaves_no_file(number, start_python, tmp_path):
    with start_python("-c", STUCK, "demo", tmp_path / "output") as process:
        try:
            assert process.stdout.readline() == "stuck\n"
            process.send_signal(number)
            assert (process.wait(60), list(tmp_path.iterdir())) == (128 + number, [])
        finally:
            process.kill()
