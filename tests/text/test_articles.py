import pytest

from hiero.text.articles import agreeing

TAKE_AN = (
    "apparatus Apparatus hour honest uninterrupted unimportant unidentified unused upper umbrella urban usher utter "
    "onerous LED LEDs LCD MRI RNA FPGA OLED IC EUV X n nth mRNA Al2O3 8 80 11 18 11,000 18.5"
)
TAKE_A = (
    "device unit uniform unidirectional unimodal unanimous user usual utility urea uranium ubiquitous UV USB U "
    "one once European eutectic house CPU pH p y 1 110 180 5 sensor Sensor"
)


@pytest.mark.parametrize("given", ["a", "an"])
def test_the_article_follows_the_sound(given):
    assert [word for word in TAKE_AN.split() if agreeing("has", given, word) != "an"] == []
    assert [word for word in TAKE_A.split() if agreeing("has", given, word) != "a"] == []
    assert {agreeing("has", given, word) for word in ("RAM", "SEM", "SiO2", "herb", "1800", "α", "(", "")} == {given}


@pytest.mark.parametrize("text", ["type a element", "Vitamin A intake", "where a is", "of a and", "- an temple"])
def test_labels_and_variables_stay(text):
    words = text.split()
    assert agreeing(*words) == words[1]


def test_a_capital_is_kept_and_a_name_is_left():
    assert [agreeing("", "A", "apparatus"), agreeing("", "An", "device"), agreeing("", "An", "Lushan")] == [
        "An",
        "A",
        "An",
    ]


@pytest.mark.parametrize(
    ("line", "article", "expected"),
    [
        ("连接一种装置", "a", "joins an apparatus"),
        ("连接一种电缆", "an", "joins a cable"),
        ("连接一种8mm电缆", "a", "joins an 8 mm cable"),
        ("连接一种LED", "a", "joins an LED"),
        ("连接一种“装置”", "a", "joins an “apparatus”"),
        ("连接a装置", "a", "joins a apparatus"),
    ],
)
def test_the_writer_mends_the_rules_choice(zh_en, translate, line, article, expected):
    glossary = {"连接": "joins", "一种": article, "装置": "apparatus", "电缆": "cable"}
    assert translate(zh_en, line, glossary).lower() == expected.lower()
