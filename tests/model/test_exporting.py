import shutil

import pytest

import hiero
from hiero.model.quality import Quality
from hiero.model.rules import ModelRules


@pytest.fixture(scope="module")
def model(demo, tmp_path_factory):
    """With all the parts that a large model has."""
    folder = tmp_path_factory.mktemp("export") / "model"
    corpus = [demo[name][::3] for name in ("train.zh", "train.en")]
    hiero.train("zh", "en", corpus, folder, quality=Quality(network=True, class_model=True), threads=1)
    hiero.Translator(folder).update([("这是秘密。", "This is a secret.")])
    return folder


@pytest.fixture(scope="module")
def exported(model, run_hiero):
    run_hiero("export", model, "-o", model.with_name("exported"))
    return model.with_name("exported")


def test_with_all_its_rules_an_export_translates_as_its_model(model, demo, tmp_path):
    plain = shutil.copytree(model, tmp_path / "plain", ignore=shutil.ignore_patterns("corrections.*"))
    hiero.export(plain, tmp_path / "all", top=1000, rare=True)
    for glossary in ({}, {"阀门": "Stopcock"}):
        ours, theirs = (hiero.Translator(path, glossary=glossary, memory=False) for path in (plain, tmp_path / "all"))
        assert theirs.translate(demo["test.zh"]) == ours.translate(demo["test.zh"])
    assert "Stopcock" in theirs.translate("图3是阀门的剖视图。")


def test_an_export_holds_no_sentence(exported, demo):
    assert {"index.bin", "memory", "corrections.json", "report.txt"}.isdisjoint(p.name for p in exported.iterdir())
    content = b"".join(path.read_bytes() for path in exported.rglob("*") if path.is_file())
    assert not [line for line in [*demo["train.zh"], *demo["train.en"], "secret"] if line.encode() in content]
    assert hiero.Translator(exported).detail(demo["train.zh"][0]).answered_by == "decoder"


def test_a_source_side_seen_once_is_kept_only_as_a_short_phrase(model, exported):
    index, kinds = hiero.Translator(model).index, set()
    for found in ModelRules(exported).lookup("当温度超过阈值时，控制器启动风扇。所述负极包含石墨。", within=True):
        words = [symbol for symbol in found.rule.source if isinstance(symbol, str)]
        if found.rule.features.get("Samples", 0) < 1:  # ln(1 + 1)
            assert len(words) == len(found.rule.source) <= 3
            assert len(index.rows_with(words)) == 1
        kinds.add(found.rule.features["Samples"] < 1)
    assert kinds == {True, False}


def test_an_export_takes_corrections_and_can_be_looked_into(exported, run_hiero, tmp_path):
    translator = hiero.Translator(shutil.copytree(exported, tmp_path / "copy"))
    translator.update([("阀门坏了。", "The valve broke.")])
    assert translator.translate("阀门坏了。") == "The valve broke."
    assert "valve" in str(hiero.explain(translator, "本发明涉及一种阀门。"))
    assert "Rules" in run_hiero("grammar", "stats", exported).stdout


def test_an_export_never_lands_among_sentences(model, exported, demo_model):
    for output in (model, model / "inside", demo_model):
        with pytest.raises(hiero.InputError):
            hiero.export(model, output, force=True)
    with pytest.raises(hiero.InputError, match="export already"):
        hiero.export(exported, exported.with_name("again"))
