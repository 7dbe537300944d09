import os
import subprocess
from pathlib import Path

import pytest

from hiero.formats.config import read_config
from hiero.formats.engine import Engine
from hiero.formats.job import Job, Request
from hiero.formats.nbest import parse_entry
from hiero.formats.recipe import Recipe

# A bigram model whose scores are easy to add up: each word costs 1, but "b a" only 0.25, and an unknown word 3.
ARPA = (
    "\\data\\\nngram 1=6\nngram 2=1\n\n\\1-grams:\n-3\t<unk>\n-99\t<s>\n-1\t</s>\n-1\ta\n-1\tb\n-1\tof\n\n"
    "\\2-grams:\n-0.25\tb a\n\n\\end\\\n"
)


@pytest.fixture
def write(tmp_path):
    """Write files into one folder, which also has `lm.arpa`. Return the path of the last."""

    def write_files(**texts):
        for name, text in texts.items():
            (path := tmp_path / name).write_text(text, encoding="utf-8")
        return path

    (tmp_path / "lm.arpa").write_text(ARPA)
    return write_files


@pytest.fixture(scope="session")
def entries():
    """The n-best list of a line, by text, from a recipe or the path of a configuration."""

    def decode(source, line, nbest=20, target=None, **request):
        recipe = source if isinstance(source, Recipe) else read_config(source)
        recipe.override(nbest=nbest)
        text = Job(Engine(recipe), Request(**request)).answer(0, line, target).text
        return {entry.text: entry for entry in map(parse_entry, text.splitlines())}

    return decode


@pytest.fixture(scope="session")
def named_folder():
    """The folder that an environment variable names. Without it, the test is skipped."""
    return lambda variable: Path(os.environ.get(variable) or pytest.skip(f"{variable} is not set"))


@pytest.fixture(scope="session")
def peer_scores(named_folder):
    """The scores that cdec or Moses gives to the translations of a line."""

    def run(peer, config, line):
        options = {"cdec": "--quiet -r -k 100 -c", "moses": "-v 0 -b 0 -n-best-list - 100 distinct -f"}
        command = [named_folder("HIERO_PEERS") / peer, *options[peer].split(), config.name]
        output = subprocess.check_output(command, input=f"{line}\n", encoding="utf-8", cwd=config.parent)
        return {entry.text: entry.score for entry in map(parse_entry, output.splitlines())}

    return run
