import json
import shutil

import pytest

import hiero
from hiero import HieroError, TuningOptions


@pytest.fixture
def spoilt(demo_model, tmp_path):
    """A model whose weights make it drop words."""
    folder = shutil.copytree(demo_model, tmp_path / "model")
    settings = json.loads((folder / "model.json").read_text())
    settings["weights"] |= {"WordPenalty": 12.0, "UnlinkedF": 2.0}
    (folder / "model.json").write_text(json.dumps(settings))
    return folder


def test_the_command_writes_a_better_copy_and_leaves_the_model(run_hiero, spoilt, demo, tmp_path):
    dev = [tmp_path / name for name in ("test.zh", "test.en")]
    for path in dev:
        path.write_text("\n".join(demo[path.name] * 2), "utf-8")
    before = (spoilt / "model.json").read_bytes()
    run_hiero("tune", spoilt, "--dev", *dev, "--ref", dev[1], "--tuner", "MIRA", "-o", tmp_path / "copy")
    outputs = [hiero.Translator(model).translate(demo["test.zh"]) for model in (spoilt, tmp_path / "copy")]
    old, new = (hiero.score([lines], [demo["test.en"]], "en", metrics=["bleu"])[0][0].value for lines in outputs)
    assert new > old + 5
    assert (spoilt / "model.json").read_bytes() == before


def test_tuning_in_place_keeps_the_old_settings(spoilt, demo):
    before = (spoilt / "model.json").read_bytes()
    report = hiero.retune(spoilt, (demo["test.zh"] * 2, demo["test.en"] * 2), tuning=TuningOptions(objective="chrf"))
    assert report.weights_changed
    assert max(report.rounds) > report.rounds[0]
    assert (spoilt / "model.previous.json").read_bytes() == before != (spoilt / "model.json").read_bytes()


def test_the_training_text_is_refused_as_a_dev_set(spoilt, demo):
    with pytest.raises(HieroError, match="in the training text"):
        hiero.retune(spoilt, (demo["train.zh"][:50], demo["train.en"][:50]))
