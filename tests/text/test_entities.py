from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.text.entities.numerals import from_numerals
from hiero.text.entities.recogniser import Recogniser
from hiero.text.entities.render import render
from hiero.text.normalize import fold_width, tidy
from hiero.text.segmenters import default_segmenter


@cache
def recogniser(language):
    return Recogniser(language, default_segmenter(language))


def rendered(language, line, target="en"):
    entities = recogniser(language).find(fold_width(tidy(line)))
    return [render(entity, target) for entity in entities if entity.kind != "bound"]


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("zh", "容量为3.5万升，即3至5万", ["35,000", "30,000 to 50,000"]),
        ("zh", "两千四百五个，三分之二，百分之五点五", ["2450", "2/3", "5.5%"]),
        ("zh", "2兆比特，带宽100兆，千兆以太网，10千兆，3兆美元", ["2", "100", "10", "3,000,000,000,000"]),
        ("zh", "25±2℃，误差±1℃，百分之五至十，旋转九十度", ["25±2℃", "±1℃", "5% to 10%", "90"]),
        ("zh", "10 000 rpm，1 000.5mm，100 200", ["10,000 rpm", "1,000.5 mm", "100", "200"]),
        ("ja", "３、０００個と１、２", ["3,000", "1", "2"]),
        ("zh", "重5千克，压力2兆帕", ["5", "2"]),
        ("zh", "－20～35.5℃，10~25份", ["-20 to 35.5℃", "10-25"]),
        ("zh", "部件100，200和23,876个", ["100", "200", "23,876"]),
        ("zh", "两个或两个以上，3小时以下", ["2 or more", "at most 3"]),
        ("zh", "二〇二一年十一月五日下午3点半", ["November 5, 2021", "3:30 p.m."]),
        ("zh", "一种十分稳定的三角形十二烷基三七万一，五倍子、千年健、六月雪", []),
        ("zh", "pH为7时，3个月", ["pH", "7", "3"]),
        ("zh", "见http://a.org/x?y=1。写给a.b@c.org，H04L 9/32", ["http://a.org/x?y=1", "a.b@c.org", "H04L 9/32"]),
        ("zh", "2×10⁶个CO₂，1,2-二醇", ["2×10⁶", "CO₂", "1,2"]),
        ("zh", "偏移为-.5，见下.https://a.org/x", ["-.5", "https://a.org/x"]),
        ("zh", "打75折，四百多，7万 5千 4百，3万 5千克", ["75%", "400", "75,400", "30,000", "5"]),
        ("ja", "5割引、2割増、12パ ーセ ント、三百二十一元、八百屋", ["50%", "20%", "12%", "321"]),
        ("ja", "平成15年、令和元年5月1日、永治2年（1142年）", ["2003", "May 1, 2019", "1142"]),
        ("ja", "九百九人と四国の三条", ["909"]),
        ("ja", "1.5mm以上3mm未満", ["1.5 mm or more and less than 3 mm"]),
        ("ja", "【０００７】特開平１０－１２３４５６号公報", ["[0007]", "JP H10-123456 A"]),
        ("de", "0,5-1,0 und 1.000 am 8. März 2019", ["0.5-1.0", "1,000", "March 8, 2019"]),
        ("de", "Ofen (7,18)", ["(7,18)"]),
        ("fr", "12 000,5 le 1er mai 2020", ["12,000.5", "May 1, 2020"]),
        ("en", "a 5-membered ring, one plate(12), twenty-one or 3.5 million", ["5", "(12)", "21", "3,500,000"]),
    ],
)
def test_rendering_in_english(language, line, expected):
    assert rendered(language, line) == expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [("de", ["8. März 2019", "1.234,5"]), ("fr", ["8 mars 2019", "1 234,5"]), ("ja", ["2019年3月8日", "1,234.5"])],
)
def test_rendering_in_other_languages(target, expected):
    assert rendered("en", "On March 8, 2019 it was 1,234.5.", target) == expected


def in_numerals(value):
    """The usual Chinese way to write a number, worked out from the highest unit down."""
    for size, unit in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        if value >= size:
            high, low = divmod(value, size)
            return in_numerals(high) + unit + ("零" * (low < size // 10) + in_numerals(low) if low else "")
    return "零一二三四五六七八九"[value]


@given(
    st.integers(1, 10**15)
    | st.lists(st.sampled_from("0007"), max_size=12).map(lambda digits: int("1" + "".join(digits)))
)
def test_numerals_have_their_value(value):
    assert from_numerals(in_numerals(value), clipped=True).value == value


@given(st.sampled_from(["zh", "ja", "en", "de"]), st.text("0123456789.,-/:^e%()[] 年月日分之万十点第成aA²元"))
def test_every_digit_is_in_just_one_entity(language, line):
    text = tidy(line)
    covered = [place for entity in recogniser(language).find(text) for place in range(entity.start, entity.end)]
    assert covered == sorted(set(covered))
    assert {place for place, character in enumerate(text) if character.isdigit()} <= set(covered)
