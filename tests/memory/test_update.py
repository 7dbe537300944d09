from concurrent.futures import ThreadPoolExecutor

import pytest

import hiero
from hiero.model.updating import Updater
from hiero.text.bilingual import read_tmx

TAUGHT = "所述芯片安装在所述陀螺仪上。", "The chip is mounted on the gyroscope."
UNSEEN = "该结构可以延长陀螺仪的寿命。"


def test_an_update_teaches_a_term_and_can_be_taken_back(run_hiero, own_model, tmp_path):
    translator = hiero.Translator(own_model)  # open all along, as a server's is
    before = translator.translate([TAUGHT[0], UNSEEN])
    (tmp_path / "edits.tsv").write_text("\t".join(TAUGHT), "utf-8")
    assert "陀螺仪 → gyroscope" in run_hiero("update", own_model, "--corpus", tmp_path / "edits.tsv").stderr
    assert translator.detail(TAUGHT[0]).origin == "update 1: edits.tsv, line 1"
    assert translator.translate(UNSEEN) == "The structure can extend the life of the gyroscope."
    assert "gyro." in hiero.Translator(own_model, glossary={"陀螺仪": "gyro"}).translate(UNSEEN)
    run_hiero("update", own_model, "--export", tmp_path / "edits.tmx")
    assert [row[1:] for row in read_tmx(tmp_path / "edits.tmx", ("zh", "en"))] == [TAUGHT]
    run_hiero("update", own_model, "--undo")
    assert translator.translate([TAUGHT[0], UNSEEN]) == before


def test_a_stored_translation_is_one_line(own_model):
    translator = hiero.Translator(own_model)
    translator.update([("阀门", "A\rsmall\u2028valve\0")])
    assert translator.translate("阀门") == "A small valve"


def test_any_update_can_be_taken_back(own_model):
    translator = hiero.Translator(own_model)
    for word in ("One", "Two", "Three"):
        translator.update([("阀门", word)])
    translator.undo(2)
    assert translator.translate("阀门") == "Three"
    translator.undo()
    assert translator.translate("阀门") == "One"
    assert translator.update([("泵", "Pump")]).number == 4
    with pytest.raises(hiero.HieroError, match="no update 2"):
        translator.undo(2)


def test_writers_lose_nothing_and_readers_see_whole_updates(own_model):
    translator = hiero.Translator(own_model)

    def write_and_read(number):
        Updater(own_model).update([("甲乙。", f"Version {number}"), ("丙丁。", f"Version {number}")])
        first, second = (part.stored.target for part in translator.detail("甲乙。丙丁。").parts)
        return first == second

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_read, range(8)))
    assert [update.number for update in translator.updates()] == list(range(1, 9))


@pytest.mark.parametrize("pairs", [[], [("阀门", " ")], ["阀门"], [("阀门", 3)], [("阀" * 100_001, "valve")]])
def test_a_bad_update_changes_nothing(own_model, pairs):
    with pytest.raises(hiero.HieroError):
        Updater(own_model).update(pairs)
    assert not (own_model / "corrections.json").exists()


@pytest.mark.parametrize(("old", "new"), [("[0,0]", "[0,99]"), ('"updates":[', '"updates":[1,'), ("]]}", "")])
def test_damaged_corrections_are_named(own_model, old, new):
    Updater(own_model).update([TAUGHT])
    path = own_model / "corrections.json"
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(hiero.InputError, match=r"corrections\.json: the file is damaged"):
        hiero.Translator(own_model)
