import pytest

from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import load_grammar
from hiero.lm import estimate, pack


@pytest.fixture
def grammar_of(tmp_path):
    def load(text):
        path = tmp_path / "grammar"
        path.write_text(text, encoding="utf-8")
        return load_grammar(path)

    return load


@pytest.fixture(scope="session")
def model_of():
    def build(lines, order=3):
        words = Vocabulary()
        return pack(estimate(words.encode("".join(f"{line}\n" for line in lines)), words, order=order))

    return build
