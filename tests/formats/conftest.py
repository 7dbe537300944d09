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
