import json

import pytest

import hiero
from hiero.checks.findings import LEAST_CERTAIN, Collector
from hiero.checks.negation import Negations
from hiero.checks.sentences import Checked


@pytest.mark.parametrize(
    ("language", "source", "target", "finding"),
    [
        ("zh", "负极不包含石墨。", "The anode contains graphite.", "lost"),
        ("zh", "负极不包含石墨。", "The anode is graphite-free.", None),
        ("zh", "负极包含石墨。", "The anode doesn't contain graphite.", "added"),
        ("zh", "不同的不锈钢无线装置非常好", "Different steel radio devices are very good", None),
        ("zh", "泵不转，阀门没有打开。", "The pump does not turn, and the valve opens.", "lost"),
        ("ja", "弁は開かない。", "The valve opens.", "lost"),
        ("ja", "少なくとも一つの弁を必ず開く。", "One valve always opens.", None),
        ("de", "Das Ventil öffnet nicht.", "The valve opens.", "lost"),
        ("fi", "Ei.", "Yes.", None),
    ],
)
def test_negation(language, source, target, finding):
    assert Negations(language, "en")(source, target) == finding


def sentence(number, confidence=0.5, renderings=()):
    return Checked(f"line {number}", f"s{number}", "t", "decoder", None, confidence, None, [], [], [], list(renderings))


def test_inflections_are_one_translation_and_other_words_are_not():
    collector = Collector("a")
    uses = [("弹簧", "spring"), ("弹簧", "springs"), ("电池", "battery"), ("电池", "batteries"), ("电池", "cell")]
    collector.add(sentence(number, renderings=[use]) for number, use in enumerate(uses, 1))
    [row] = collector.findings().varying_terms
    assert row["term"] == "电池"
    assert [tuple(way.values()) for way in row["translations"]] == [("battery", 2, "line 3"), ("cell", 1, "line 5")]


def test_the_least_certain_come_first():
    collector, confidences = Collector("a"), [number * 37 % 100 / 100 for number in range(100)]
    collector.add(sentence(*entry) for entry in enumerate(confidences))
    assert [row["confidence"] for row in collector.findings().least_certain] == sorted(confidences)[:LEAST_CERTAIN]


def test_a_document(demo_model, tmp_path):
    lines = [
        "将溶液加热至65℃。",
        "所述负极包含石墨。",
        "所述壳体无法包含氨基酸和陀螺仪。",
        "该结构可以延长陀螺仪的寿命。",
    ]
    (tmp_path / "a.txt").write_text("\n".join(lines), "utf-8")
    translator = hiero.Translator(demo_model, glossary={"氨基": "amino"})
    found = hiero.translate_document(translator, tmp_path / "a.txt", tmp_path / "b.txt")
    assert found.sentences == {"decoder": 3, "memory": 1}
    assert [found.unknown_words[0][key] for key in ("word", "count", "place")] == ["陀螺仪", 2, "line 3"]
    assert [(row["term"], row["inside"]) for row in found.unused_terms] == [("氨基", "氨基酸")]
    assert [(row["place"], row["negation"]) for row in found.negations] == [("line 3", "lost")]
    assert [row["place"] for row in found.least_certain] == ["line 3", "line 4", "line 1"]
    assert found.stored[0]["place"] == "line 2"
    for name in ("r.json", "r.txt"):
        hiero.write_report([found], tmp_path / name)
    assert json.loads((tmp_path / "r.json").read_bytes())["documents"][0]["negations"] == found.negations
    assert "  word: 陀螺仪" in (tmp_path / "r.txt").read_text("utf-8").replace("*", " ")


def test_a_word_that_the_rules_drop_is_reported(tmp_path):
    nouns = {"阀门": "valve", "电机": "motor", "电池": "battery", "弹簧": "spring"}
    links = tmp_path / "s", tmp_path / "t", tmp_path / "l"
    corpus = [f"红色 {noun}" for noun in nouns], list(nouns.values())
    for path, lines in zip(links, [*corpus, ["1-0"] * 4], strict=True):
        path.write_text("\n".join(lines), "utf-8")
    hiero.train("zh", "en", corpus, tmp_path / "m", links=links, threads=1)
    found = hiero.translate_document(hiero.Translator(tmp_path / "m", memory=False), links[0], tmp_path / "out")
    assert [row["words"] for row in found.omissions] == [["红色"]] * 4
