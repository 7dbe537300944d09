"""The guide's commands are run as a reader would type them, and must print what it shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_guide(tmp_path):
    folder = shutil.copytree(ROOT / "grammars" / "demo", tmp_path / "demo")
    steps = re.findall(r"^    \$ (.*)\n((?:    [^$].*\n)*)", (ROOT / "docs/guide.md").read_text("utf-8"), re.MULTILINE)
    assert len(steps) > 5
    for command, shown in steps:
        typed = command.replace("hiero", f"{shlex.quote(sys.executable)} -m hiero")
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        result = subprocess.run(typed, shell=True, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stderr
        for line in shown.splitlines():
            assert line.strip() in result.stdout + result.stderr
