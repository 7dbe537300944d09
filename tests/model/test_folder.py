import json

import pytest

from hiero.core.errors import InputError
from hiero.model import publishing
from hiero.model.folder import Settings
from hiero.model.publishing import TEMPORARY, new_model, work_folder


def write_model(path, weight, force=False, parts=()):
    with new_model(path, force) as new:
        Settings({"Glue": weight}).save(new)
        for part in parts:
            (new / part).touch()


def test_a_model_is_replaced_only_when_asked_and_the_users_files_in_it_stay(tmp_path):
    model = tmp_path / "new" / "model"
    write_model(model, 1.0, parts=["extra.bin"])
    (model / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--force"):
        write_model(model, 2.0)
    assert Settings.load(model).weights == {"Glue": 1.0}
    write_model(model, 3.0, force=True)
    assert Settings.load(model).weights == {"Glue": 3.0}
    assert (model / "notes.txt").read_text() == "mine"
    assert not (model / "extra.bin").exists()
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.parametrize("name, content", [("thesis.txt", "words"), ("model.json", '{"format": "another tool"}')])
def test_force_never_touches_what_is_not_a_model(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(InputError):
            write_model(path, 1.0, force=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == [content]


def test_a_failed_run_leaves_the_old_model_and_nothing_else(tmp_path):
    write_model(tmp_path / "model", 1.0)
    with pytest.raises(KeyboardInterrupt), work_folder(tmp_path / "model") as work:
        (work / f"{TEMPORARY}model").mkdir()
        raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert Settings.load(tmp_path / "model").weights == {"Glue": 1.0}


def test_two_runs_cannot_write_one_model(tmp_path):
    with work_folder(tmp_path / "model") as work:
        (work / f"{TEMPORARY}stage").mkdir()
        with pytest.raises(InputError, match="another run"):
            write_model(tmp_path / "model", 1.0)
        assert (work / f"{TEMPORARY}stage").exists()
    write_model(tmp_path / "model", 1.0)


def test_a_folder_that_has_the_work_folders_name_is_left_alone(tmp_path):
    (tmp_path / "model.work" / f"{TEMPORARY}notes").mkdir(parents=True)
    with pytest.raises(InputError, match="needs this name"):
        write_model(tmp_path / "model", 1.0)
    assert (tmp_path / "model.work" / f"{TEMPORARY}notes").exists()


def test_without_an_atomic_exchange_a_model_survives_a_kill_between_the_two_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(publishing.sys, "platform", "darwin")
    write_model(tmp_path / "model", 1.0)
    write_model(tmp_path / "model", 2.0, force=True)
    with work_folder(tmp_path / "model") as work:
        (tmp_path / "model").rename(work / "replaced")
    with work_folder(tmp_path / "model"):
        assert Settings.load(tmp_path / "model").weights == {"Glue": 2.0}


@pytest.mark.parametrize(
    "change, message",
    [
        ({"version": 99}, "Upgrade Hiero"),
        ({"pop_limit": -1}, "damaged"),
        ({"max_span": "wide"}, "damaged"),
        ({"weights": {"Glue": float("nan")}}, "damaged"),
        ({"format": "other"}, "not a Hiero model"),
    ],
)
def test_unusable_settings_are_explained(tmp_path, change, message):
    write_model(tmp_path, 1.0)
    path = tmp_path / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        Settings.load(tmp_path)
