"""The count model and sense similarity through `hiero extract` and `hiero train`, and their files when damaged."""

from contextlib import suppress

import pytest

import hiero
from hiero.core.errors import HieroError
from hiero.forced.alignment import force_align
from hiero.grammar import CorpusIndex, Limits
from hiero.grammar.count_model import CountModel
from hiero.grammar.features import FORCED
from hiero.grammar.lookup import sentence_rules
from hiero.grammar.sense_table import learn_senses
from hiero.grammar.senses import Senses
from hiero.model.quality import Quality
from hiero.model.rules import ModelRules
from tests.grammar.oracle import encode, random_pairs
from tests.grammar.test_damage import check_rules, damaged_copies


@pytest.fixture
def corpus(tmp_path):
    texts = {"source": "a b\na\nb\n", "target": "A B\nA\nB\n", "links": "0-0 1-1\n0-0\n0-0\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


def test_a_whole_grammar_is_re_estimated(corpus, run_hiero):
    result = run_hiero("extract", *corpus, "--forced-alignment", "count", "--forced-nbest", 1, "--sense-similarity")
    assert [line.split(" ||| ")[1] for line in result.stdout.splitlines()] == ["a", "b"]
    assert "Sense=1 " in result.stdout
    assert "3 pairs derived whole" in result.stderr


def test_the_limit_on_memory_does_not_change_a_grammar(corpus, run_hiero):
    command = ["extract", *corpus, "--forced-alignment", "features", "--sense-similarity"]
    assert run_hiero(*command, "--memory", "210M").stdout == run_hiero(*command).stdout != ""
    assert "needs at least" in run_hiero(*command, "--memory", "1M", status=1).stderr


def test_moses_gets_its_usual_four_values(corpus, run_hiero):
    result = run_hiero("extract", *corpus, "--preset", "phrases", "--forced-alignment", "interpolated")
    assert result.stdout.startswith("a ||| A ||| 1 1 1 1 ||| 0-0")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--singletons", "fixed"], "go with --forced-alignment"),
        (["--forced-alignment", "count", "--count-weight", 0.5], "goes with --forced-alignment interpolated"),
        (["--features", "Unused"], "need --forced-alignment"),
    ],
)
def test_no_option_is_ignored(corpus, run_hiero, options, message):
    assert message in run_hiero("extract", *corpus, *options, status=1).stderr


@pytest.mark.parametrize("wrong", [{"model": "x"}, {"singletons": "x"}, {"nbest": 0}, {"weight": float("nan")}])
def test_settings_are_checked(wrong):
    with pytest.raises(HieroError):
        hiero.ForcedAlignment(**wrong)


@pytest.mark.parametrize(("system", "model", "memory"), [("hierarchical", "features", None), ("phrase", "count", "1M")])
def test_a_model_trains_and_translates(demo, tmp_path, system, model, memory):
    quality = Quality(forced_alignment=hiero.ForcedAlignment(model), sense_similarity=True)
    texts, folder = (demo["train.zh"], demo["train.en"]), tmp_path / "model"
    report = hiero.train("zh", "en", texts, folder, system=system, quality=quality, threads=1, memory=memory)
    assert report.notes["forced alignment: rules used"] == len(CountModel.load(folder / "counts.bin")) > 100
    translator = hiero.Translator(folder, threads=1, memory=False)
    results = list(translator.details(demo["test.zh"]))
    assert sum(result.text == line for result, line in zip(results, demo["test.en"], strict=True)) >= 6
    features = results[0].translations[0].features
    assert features["Sense"] > 0
    assert ("Unused" in features) == (model == "features")
    assert any(found.rule.features["Sense"] for found in ModelRules(translator).lookup("电池", within=True))


@pytest.mark.parametrize("name", ["count_model", "senses"])
def test_damaged_tables_give_an_error_or_valid_rules(tmp_path, name):
    pairs, path = random_pairs(0, 12), tmp_path / "table"
    index, kind = CorpusIndex.build(*encode(pairs), Limits()), Senses if name == "senses" else CountModel
    (learn_senses(*encode(pairs), Limits()) if kind is Senses else force_align(*encode(pairs), Limits())[0]).save(path)
    for _ in damaged_copies(path):
        with suppress(HieroError):
            source = index.rule_source(features=["EgivenF", "FgivenE", *FORCED, "Sense"], **{name: kind.load(path)})
            check_rules(*sentence_rules(source, list("abcab"), 10))
