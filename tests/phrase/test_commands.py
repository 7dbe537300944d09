"""The phrase-based system through its commands."""

import json
import math
from pathlib import Path

import pytest

import hiero
from hiero.core.errors import DamagedFileError, HieroError, InputError
from hiero.formats.config import read_config
from hiero.formats.engine import Engine
from hiero.formats.recipe import plain_recipe

DEMO = Path(__file__).resolve().parents[2] / "grammars" / "demo"
CONFIG = f"""\
[distortion-limit]
3
{Path(__file__).with_name("features.ini").read_text()}\
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 2
TM= 0.2 0.2 0.2 0.2
LR= 3 3 3 3 3 3
Distortion0= 0.1
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run_hiero):
    """Tables in which `a b` swap, and `&` keeps its place."""
    folder = tmp_path_factory.mktemp("phrases")
    texts = {"source": "a b\na b\n& b\n", "target": "B A\nB A\n& B\n", "links": "0-1 1-0\n0-1 1-0\n0-0 1-1\n"}
    for name, text in (texts | {"moses.ini": CONFIG}).items():
        (folder / name).write_text(text)
    corpus = [folder / name for name in texts]
    run_hiero(
        "extract", *corpus, "--max-span", 1, "-o", folder / "phrases", "--reordering-table", folder / "reordering"
    )
    run_hiero("extract", *corpus, "--max-span", 1, "-o", folder / "packed", "--packed", "--preset", "phrases")
    return folder


def test_the_tables_are_in_moses_format(folder):
    assert (folder / "phrases").read_text().splitlines()[0] == "a ||| A ||| 1 1 1 1 ||| 0-0 ||| 2 2 2 ||| |||"
    rows = [line.split(" ||| ") for line in (folder / "reordering").read_text().splitlines()]
    assert [row[:2] for row in rows] == [["a", "A"], ["b", "B"], ["&amp;", "&amp;"]]
    assert [*map(float, rows[0][2].split())] == pytest.approx([n / 7 for n in (1, 5, 1, 1, 1, 5)], rel=1e-5)


def test_a_moses_ini_runs(folder, run_hiero):
    best = json.loads(run_hiero("decode", "-f", folder / "moses.ini", "--json", "--links", stdin="a b\n").stdout)
    assert (best["text"], best["links"]) == ("B A", [[0, 1], [1, 0]])
    expected = {"Distortion0": -3, "WordPenalty0": -2, "PhrasePenalty0": 2, "UnknownWordPenalty0": 0}
    orientations = [0, math.log(5 / 7), math.log(5 / 9), 0, math.log(5 / 9), 0]
    expected |= {f"LR_{i}": value for i, value in enumerate(orientations)} | {f"TM_{i}": 0 for i in range(4)}
    assert best["features"] == pytest.approx(expected, abs=1e-5)
    result = run_hiero("decode", "-f", folder / "moses.ini", "--distortion-limit", 1, stdin="a b z\n\n")
    assert (result.stdout, result.stderr) == ("A B z\n\n", "")


@pytest.mark.parametrize(("grammar", "dialect"), [("phrases", "moses"), ("packed", "cdec")])
def test_tables_run_without_a_configuration(folder, grammar, dialect):
    name = "LexicalReordering0_0" if dialect == "moses" else "PreviousMonotone"
    recipe = plain_recipe([str(folder / grammar)], [], {name: -1}, dialect)
    recipe.reorder(0, str(folder / "reordering") if dialect == "moses" else None)
    assert Engine(recipe).decoder.translate(["&", "b"]).score == pytest.approx(-math.log(3 / 5 * 3 / 9))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wbe-msd", "hier-mslr", ":10: not supported: the reordering model hier-mslr"),
        ("path=reordering", "path=phrases", "phrases: it has 4 values for a phrase pair, not 6"),
        ("limit]\n3", "limit]\n65", ":2: '65' cannot stand here"),
        ("Distortion\n", "Distortion\nDistortion\n", ":12: not supported: the feature Distortion"),
        ("[feature]", "[monotone-at-punctuation]\n[feature]", r":5: not supported: \[monotone-at-punctuation\]"),
    ],
)
def test_nothing_in_a_configuration_is_ignored(folder, old, new, message):
    (folder / "changed.ini").write_text(CONFIG.replace(old, new))
    with pytest.raises(InputError, match=message):
        Engine(read_config(folder / "changed.ini"))


def test_the_reordering_table_replaces_no_other_file(folder, run_hiero):
    command = ["extract", *(folder / name for name in ("source", "target", "links")), "-o", folder / "new"]
    assert "two files" in run_hiero(*command, "--reordering-table", folder / "new", status=1).stderr
    assert "replace an input" in run_hiero(*command, "--reordering-table", folder / "links", status=1).stderr


@pytest.mark.parametrize(
    ("options", "feature"),
    [({"system": "phrase", "distortion_limit": 8}, "Distortion"), ({"orientation": True}, "Orientation")],
)
def test_a_model_trains_and_translates(tmp_path, options, feature):
    lines = {path.name: path.read_text("utf-8").splitlines() for path in DEMO.glob("t*.*")}
    hiero.train("zh", "en", (lines["train.zh"], lines["train.en"]), tmp_path / "model", threads=1, **options)
    translator = hiero.Translator(tmp_path / "model", threads=1, memory=False)
    results = list(translator.details(lines["test.zh"]))
    assert sum(result.text == line for result, line in zip(results, lines["test.en"], strict=True)) >= 6
    assert all(result.links for result in results)
    assert any(result.translations[0].features[feature] for result in results)

    settings = tmp_path / "model" / "model.json"
    settings.write_text(settings.read_text().replace('"system": "', '"system": "x'))
    with pytest.raises(DamagedFileError, match="reordering"):
        hiero.Translator(tmp_path / "model")


def test_options_are_checked_before_training(tmp_path):
    with pytest.raises(HieroError, match="hierarchical, phrase"):
        hiero.train("zh", "en", ([], []), tmp_path / "model", system="tree")
    with pytest.raises(HieroError, match="--system phrase"):
        hiero.train("zh", "en", ([], []), tmp_path / "model", distortion_limit=3)
