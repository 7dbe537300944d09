import unicodedata

import pytest

import hiero
from hiero.text.glossary import read_glossaries
from hiero.text.terms import Term

LIFE = "该结构可以延长{}的寿命。"


@pytest.mark.parametrize(
    ("glossary", "source", "target"),
    [
        ({"电机": "eDrive"}, LIFE.format("电机"), "The structure can extend the life of the eDrive."),
        ({"服务器": "host"}, "基站向服务器发送请求。", "The base station sends a request to the host."),
        ({"基站": "eNodeB"}, "基站", "eNodeB"),
        ({"电机": "engine", "步进电机": "stepper"}, LIFE.format("步进电机"), "life of the stepper."),
        ({"电机的寿命": "MTBF"}, LIFE.format("电机"), "MTBF."),
        ({"加热器": "IR lamp"}, "加热器(14)固定在底座(11)上。", "IR lamp (14) is fixed on the base (11)."),
        ({"线圈": ["coil", "coils"]}, "所述转子包括多个线圈。", "a plurality of coils."),
        ({"电池": "accumulator"}, "本发明涉及一种电池。", "relates to an accumulator."),
        ({"3D打印机": "3-D printer"}, LIFE.format("３ｄ 打印机"), "3-D printer."),
    ],
)
def test_a_term_lands_in_its_place_as_it_is_written(demo_model, glossary, source, target):
    assert hiero.Translator(demo_model, glossary=glossary).translate(source).endswith(target)


@pytest.mark.parametrize(
    ("term", "text", "is_used"),
    [("酸", "氨基酸", False), ("酸", "水和酸", True), ("和服", "终端和服务器", False), ("锂电池", "含锂电池", True),
     ("CAN", "CAN总线", True), ("CAN", "SCAN总线", False), ("CAN", "can总线", False)],
)  # fmt: skip
def test_a_term_is_not_found_inside_other_words(demo_translator, term, text, is_used):
    found = demo_translator.text.reader([Term(term, ("x",))]).find(text)
    assert any(entity.kind == "term" for entity in found) == is_used


def test_forms_and_later_glossaries(tmp_path):
    (tmp_path / "a.tsv").write_text(
        "线圈\tcoil|coils\n阀；阀门\tvalve\n阀门\tcock\n泵\t\n管\ta\\|b\n轴\taxle\n", "utf-8"
    )
    terms = read_glossaries([tmp_path / "a.tsv", {"轴": "shaft"}], ("zh", "en"))
    expected = {
        "线圈": ("coil", "coils"),
        "阀": ("valve",),
        "阀门": ("valve", "cock"),
        "管": ("a|b",),
        "轴": ("shaft",),
    }
    assert {term.source: term.forms for term in terms} == expected


def test_the_command(run_hiero, demo_model, tmp_path):
    (tmp_path / "a.csv").write_bytes("中文,英文\r\n电机,eDrive\r\n".encode("gbk"))
    arguments = "translate", demo_model, "--glossary", tmp_path / "a.csv"
    assert "eDrive" in run_hiero(*arguments, "--encoding", "gbk", stdin=LIFE.format("电机").encode("gbk")).stdout
    assert "a.csv:1: this is not utf-8" in run_hiero(*arguments, status=1).stderr


@pytest.mark.parametrize(("term", "line"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_accents_and_voicing_marks_match_however_they_are_stored(demo_model, term, line):
    glossary = {unicodedata.normalize(term, source): target for source, target in [("Düse", "jet"), ("ポンプ", "pump")]}
    source = unicodedata.normalize(line, "Düse打开ポンプ。")
    used = hiero.Translator(demo_model, glossary=glossary).detail(source).terms
    assert [unicodedata.normalize("NFC", use.source.of(source)) for use in used] == ["Düse", "ポンプ"]
