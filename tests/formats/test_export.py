import subprocess
import sys
from pathlib import Path

import pytest

from hiero.core.errors import InputError
from hiero.formats.config import read_config
from hiero.formats.export import export
from hiero.formats.recipe import plain_recipe

CONFIGS = {"cdec": "cdec.ini", "moses": "moses.ini", "joshua": "joshua.config"}
WEIGHTS = {"PhraseModel_0": 0.7, "Big": 0.01, "Swap": -0.3, "Glue": -0.4, "WordPenalty": -1.5, "PassThrough": -0.06}
WEIGHTS |= {"LanguageModel": 0.9, "LanguageModel_OOV": -2, "LanguageModel2": 0.2}


def recipe_of(write, dialect="cdec", label="X"):
    first = write(first=f"[{label}] ||| A ||| a ||| -1 Big=200\n[X] ||| B ||| b ||| -2\n[X] ||| B ||| 's ||| -3\n")
    second = write(second=f"[X] ||| [{label},1] 的 [X,2] ||| [X,2] of [{label},1] ||| Swap=1\n")
    recipe = plain_recipe([str(first), str(second)], [str(first.parent / "lm.arpa")] * 2, WEIGHTS, dialect)
    recipe.override(pass_through="all")
    return recipe


@pytest.mark.parametrize("label", ["X", "S"])
@pytest.mark.parametrize("source", ["cdec", "joshua"])
@pytest.mark.parametrize("target", CONFIGS)
def test_an_export_scores_like_its_original(write, entries, tmp_path, label, source, target):
    assert not [note for note in export(recipe_of(write, source, label), target, tmp_path / "out") if "weight" in note]
    original = entries(recipe_of(write, source, label), "A 的 B C", 100)
    exported = entries(read_config(tmp_path / "out" / CONFIGS[target]), "A 的 B C", 100)
    assert len(original) > 8
    assert {text.replace("&apos;", "'"): entry.score for text, entry in exported.items()} == pytest.approx(
        {text: entry.score for text, entry in original.items()}, abs=1e-3
    )


def test_an_export_overwrites_nothing(write, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        export(recipe_of(write), "cdec", tmp_path)


@pytest.mark.parametrize("label", ["X", "S"])
@pytest.mark.parametrize("source", ["cdec", "joshua"])
@pytest.mark.parametrize("target", ["cdec", "moses"])
def test_the_peers_agree_on_an_export(write, entries, peer_scores, tmp_path, label, source, target):
    export(recipe_of(write, source, label), target, tmp_path / "out")
    theirs = peer_scores(target, tmp_path / "out" / CONFIGS[target], "A 的 B C")
    original = entries(recipe_of(write, source, label), "A 的 B C", 100)
    assert {text.replace("&apos;", "'"): score for text, score in theirs.items()} == pytest.approx(
        {text: entry.score for text, entry in original.items()}, abs=1e-3
    )


def test_moses_takes_a_grammar_without_probabilities(write, peer_scores, tmp_path):
    recipe = plain_recipe([str(write(grammar="[X] ||| A ||| a ||| Big=200\n"))], [], {"Big": 0.5})
    recipe.override(max_span=0)
    export(recipe, "moses", tmp_path / "out")
    assert peer_scores("moses", tmp_path / "out" / "moses.ini", "A A") == {"a a": 200}


def run_benchmark(work, *options):
    script = Path(__file__).parents[2] / "benchmarks" / "compatibility.py"
    command = [sys.executable, script, "--work", work, "--lines", "3", *options]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("peer", ["cdec", "joshua"])
def test_the_peers_own_test_models(tmp_path, named_folder, peer):
    assert "lattice" in run_benchmark(tmp_path, f"--{peer}-source", named_folder(f"HIERO_{peer.upper()}_SOURCE"))
