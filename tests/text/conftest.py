from pathlib import Path
from types import SimpleNamespace

import pytest

from hiero.corpus.prepare import prepare_corpus
from hiero.text.options import TextOptions

WHOLE_WORDS = TextOptions(alternatives=False)
DEMO = Path(__file__).resolve().parents[2] / "grammars" / "demo"


@pytest.fixture(scope="session")
def zh_en():
    lines = [(DEMO / f"train.{language}").read_text("utf-8").splitlines() for language in ("zh", "en")]
    return prepare_corpus(*lines, "zh", "en", WHOLE_WORDS).text


@pytest.fixture(scope="session")
def ja_en():
    return prepare_corpus(["軸が回る。"] * 3, ["The shaft turns."] * 3, "ja", "en", WHOLE_WORDS).text


@pytest.fixture(scope="session")
def translate():
    """A stand-in for the decoder: word for word by a glossary, with `arrange` free to reorder, drop and repeat."""

    def decode(arcs, glossary, arrange):
        path, position = [], 0
        for number, (start, end, *_) in sorted(enumerate(arcs), key=lambda item: (item[1][0], -item[1][1])):
            if start == position:
                path.append(number)
                position = end
        path = arrange(path)
        words = [glossary.get(arcs[number][2], arcs[number][2]) for number in path]
        copied = {place: number for place, number in enumerate(path) if arcs[number][2] not in glossary}
        return SimpleNamespace(words=words, links=[(number, place) for place, number in enumerate(path)], copied=copied)

    def run(text, line, glossary=None, arrange=list):
        sentence = text.read(line)
        return text.write(sentence, [decode(arcs, glossary or {}, arrange) for arcs in sentence.pieces])

    return run
