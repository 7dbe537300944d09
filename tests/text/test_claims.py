"""The claims here are model-written."""

import pytest

from hiero.core.errors import InputError
from hiero.text.frames import Frames

ZH = {"切割": "cutting", "玻璃": "glass", "装置": "device", "刀片": "blade", "转动": "turns", "阀": "valve"}
JA = {"装置": "device", "軸": "shaft", "が": "that", "回る": "turns", "歯車": "gear"}


def test_a_long_chinese_claim_names_its_thing_first_and_keeps_its_clauses_in_order(zh_en, translate):
    clauses = [f"刀片（{number}）转动" for number in range(100, 200)]
    claim = f"2.根据权利要求1至3中任一项所述的用于切割玻璃的装置，其特征在于：{'；'.join(clauses)}。"
    body = "; ".join(f"blade ({number}) turns" for number in range(100, 200))
    head = "2. The device for cutting glass according to any one of claims 1 to 3, characterized in that"
    assert translate(zh_en, claim, ZH) == f"{head} {body}."
    assert max(map(len, zh_en.read(claim).pieces)) < 90
    assert len(zh_en.read(claim, whole=True).pieces) == 1


@pytest.mark.parametrize(
    ("ending", "head"),
    [
        ("ことを特徴とする請求項1又は2に記載の装置。", "The device according to claim 1 or 2, characterized in that"),
        ("ことを特徴とする装置。", "A device, characterized in that"),
        ("、請求項1から4のいずれか1項に記載の装置。", "The device according to any one of claims 1 to 4, wherein"),
    ],
)
def test_a_long_japanese_claim_names_its_thing_first(ja_en, translate, ending, head):
    output = translate(ja_en, "、".join(["歯車が回る"] * 150) + ending, JA)
    assert output == f"{head} {', '.join(['gear that turns'] * 150)}."


def test_a_thing_named_twice_is_said_once(ja_en, translate):
    assert (
        translate(ja_en, "装置であって、軸が回ることを特徴とする装置。", JA)
        == "A device, characterized in that shaft that turns."
    )


def test_a_frame_never_cuts_a_number(zh_en, translate):
    assert "1,500" in translate(zh_en, "一种1,500阀，其特征在于刀片转动。", ZH)


@pytest.mark.parametrize("rule", ["[A] ||| x", "[A] ||| x ||| [X,1]", "[A] ||| [B,1] ||| [B,1]"])
def test_a_bad_rule_is_refused_with_its_line(rule):
    with pytest.raises(InputError, match=r"frames\.txt:2"):
        Frames(f"# remark\n{rule}", "frames.txt")
