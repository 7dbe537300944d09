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


def test_a_copy_of_a_read_only_model_is_writable_and_retraining_keeps_its_corrections(
    run_hiero, spoilt, demo, tmp_path
):
    (dev := tmp_path / "dev.tsv").write_text(
        "".join(f"{a}\t{b}\n" for a, b in zip(demo["test.zh"], demo["test.en"], strict=True)) * 2, "utf-8"
    )
    hiero.Translator(spoilt).update([("陀螺仪转动。", "The gyroscope spins.")])
    for path in (spoilt, *spoilt.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    run_hiero("tune", "--dev", dev, spoilt, "--rounds", 1, "-o", copy := tmp_path / "copy")
    assert [(copy / name).stat().st_mode & 0o777 for name in ("", "text", "corrections.json")] == [0o700, 0o700, 0o600]
    hiero.train("zh", "en", (demo["train.zh"][:30], demo["train.en"][:30]), copy, force=True, threads=1)
    assert hiero.Translator(copy).translate("陀螺仪转动。") == "The gyroscope spins."


def test_the_training_text_is_refused_as_a_dev_set(spoilt, demo):
    with pytest.raises(HieroError, match="in the training text"):
        hiero.retune(spoilt, (demo["train.zh"][:50], demo["train.en"][:50]))
