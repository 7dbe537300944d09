"""The sentences here are model-written."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.core.errors import InputError
from unk.candidates import FEATURE_COUNT, Line, Scorer
from unk.labels import examples_from, read_examples
from unk.lexicon import Lexicon
from unk.model import UnknownWords
from unk.phrases import phrase_parts
from unk.svm import Lesson, fit

DICTIONARY = {
    "温度": (900, "n"),
    "传感器": (300, "n"),
    "温度传感器": (9, "n"),
    "这": (90_000, "r"),
    "种": (5000, "q"),
    "这种": (800, "r"),
}
LEXICON = Lexicon.build(["将聚醚酮加热", "聚醚酮很硬", "用聚醚酮"], DICTIONARY)
WEIGHTS = np.random.default_rng(0).normal(size=FEATURE_COUNT).astype(np.float32)
LINES = [
    "+1 将/d/O 聚/v/B-S 醚/n/B-I 酮/n/B-E 加热/v/O",
    "-1 将/d/B-S 聚/v/B-I 醚/n/B-I 酮/n/B-E 加热/v/O",
    "0 //x/B-S",
]


@given(st.lists(st.text("聚醚酮将", min_size=1, max_size=3), min_size=1, max_size=3), st.booleans())
def test_search_equals_brute_force(tokens, mixed):
    line = Line(Scorer(LEXICON.keys, LEXICON.rows.reshape(-1), WEIGHTS, mixed), tokens)
    edges = np.cumsum([0, *map(len, tokens)]).tolist()
    size = edges[-1]
    choices = [[*cuts, size] for count in range(size) for cuts in combinations(range(1, size), count)]
    allowed = [
        cuts
        for cuts in choices
        if all(
            end - start <= 4 or (end - start <= 8 and {start, end} <= set(edges)) for start, end in pairwise([0, *cuts])
        )
    ]
    best = max(WEIGHTS[line.features(0, cuts)].sum() for cuts in allowed)
    assert WEIGHTS[line.features(0, line.best_cuts())].sum() == pytest.approx(best, abs=1e-3)


@given(st.lists(st.text("聚醚酮a1.𠮷", max_size=12)), st.booleans(), st.booleans())
def test_no_character_is_lost(tokens, mixed, cautious):
    assert "".join(UnknownWords(LEXICON, WEIGHTS, mixed, 0, cautious)(tokens)) == "".join(tokens)


def test_statistics_of_raw_text():
    from unk.candidates import word_keys

    row = LEXICON.rows[LEXICON.keys.searchsorted(word_keys(["聚醚"]))[0]]
    assert row[:3].tolist() == [4, 4, 1]  # in half bits: three sightings, three left neighbours, one right
    assert row[5:].tolist() == [0, 1]  # it never closes a run of Han characters, and opens one once


def test_it_learns_to_join_and_to_split(tmp_path):
    pairs = [
        (["将", "聚醚", "酮", "加热"], ["将", "聚醚酮", "加热"]),
        (["温度传感器", "很", "硬"], ["温度", "传感器", "很", "硬"]),
    ]
    UnknownWords(LEXICON, fit([Lesson(LEXICON, pairs * 10)], False), False).save(tmp_path / "model")
    finder = UnknownWords.load(tmp_path / "model")
    assert finder(["温度传感器", "聚醚", "酮"]) == ["温度", "传感器", "聚醚酮"]
    assert [(term.word, term.sightings, term.score > 0) for term in finder.find_terms([pairs[0][0]] * 2)] == [
        ("聚醚酮", 2, True)
    ]


def test_it_learns_from_labelled_candidates():
    examples = list(read_examples(LINES[:2], "examples"))
    finder = UnknownWords(LEXICON, fit([Lesson(LEXICON, [], examples * 10)], False), False)
    assert [finder.score(example.tokens, *example.span) > 0 for example in examples] == [True, False]


def test_the_labelled_format():
    assert [str(example) for example in read_examples(LINES, "examples")] == LINES
    made = map(str, examples_from(["将", "聚", "醚", "酮", "加热"], list("dvnnv"), ["将", "聚醚酮", "加热"]))
    assert set(LINES[:2]) < set(made)


@pytest.mark.parametrize("line", ["2 聚/v/B-S", "+1 聚/B-S", "+1 聚/v/B-S 醚/n/B-I", "+1"])
def test_a_bad_example_is_refused_with_its_line(line):
    with pytest.raises(InputError, match="examples:2"):
        list(read_examples(["", line], "examples"))


def test_phrases():
    assert [phrase_parts(word, DICTIONARY, 9) for word in ("温度传感器", "这种", "传感器")] == [
        ["温度", "传感器"],
        ["这", "种"],
        ["传感器"],
    ]


def test_commands(run_hiero, tmp_path):
    gold = ["将 聚醚酮 加热 。", "该 聚醚酮 很 硬 。", "使用 聚醚酮 的 温度 传感器 。"] * 5
    (tmp_path / "gold").write_text("\n".join(gold), "utf-8")
    (tmp_path / "raw").write_text("\n".join(gold).replace(" ", ""), "utf-8")
    run_hiero("unk", "train", "--raw", tmp_path / "raw", "--gold", tmp_path / "gold", "-o", tmp_path / "model")
    assert run_hiero("unk", "list", tmp_path / "model").stdout.startswith("聚醚酮\t15\t")
    result = run_hiero("tokenize", "-l", "zh", "--unk", tmp_path / "model", "--keep-text", stdin="加热聚醚酮１２\n")
    assert result.stdout == "加热 聚醚酮 １２\n"
    assert (
        "not segmented" in run_hiero("unk", "train", "--gold", tmp_path / "raw", "-o", tmp_path / "x", status=1).stderr
    )
