"""Numbers and signs survive any derivation. The checker here shares nothing with the recogniser."""

import json
import random
import re
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.corpus.prepare import prepare_corpus
from hiero.text.files import read_lines

CARDINALS = "zero one two three four five six seven eight nine ten"
ORDINALS = "- first second third fourth fifth sixth seventh eighth ninth tenth"
MONTHS = "- january february march april may june july august september october november december"
VALUES = {word: str(value) for row in (CARDINALS, ORDINALS, MONTHS) for value, word in enumerate(row.split())}


def digit_runs(text):
    return Counter(re.findall("[0-9]+", re.sub(r"(?<=\d),(?=\d{3})", " ", unicodedata.normalize("NFKC", text))))


def faults(source, output):
    """Runs of digits that are lost, and those that no digits or Chinese numerals of the source account for."""
    given_runs, written = digit_runs(source), digit_runs(output)
    in_words = Counter(VALUES[word] for word in re.findall("[a-z]+", output.lower()) if word in VALUES)
    lost, extra = given_runs - written - in_words, written - given_runs
    numerals = re.findall("[〇零一二两三四五六七八九十百千万亿]+|(?<=[0-9])[成折打]", source)
    if re.search("[0-9][多余]?[十百千万亿成折打]|([0-9]+.)或者?\\1以", source):
        return []  # written anew by value, which test_entities covers
    return [*lost, *(extra if extra.total() > 2 * len(numerals) else ())]


def hostile(seed):
    """A derivation that shuffles, drops and doubles words, as a grammar from elsewhere might."""
    chance = random.Random(seed)
    return lambda path: chance.choices(path, k=len(path))


PARTS = st.sampled_from(
    [
        "装置",
        "的",
        "，",
        "；",
        "。",
        "温度为",
        "（12）",
        "14",
        "3.5",
        "20%",
        "5mm",
        "-7",
        "1～9",
        "R1",
        "2019年3月8日",
        "3个",
        "以上",
        "至",
        " ",
    ]
)


@given(st.lists(PARTS, max_size=60).map("和".join) | st.lists(PARTS, max_size=8).map("".join), st.integers())
def test_no_number_is_lost_doubled_or_invented(zh_en, translate, line, seed):
    assert not faults(line, translate(zh_en, line, {"装置": "99", "的": "$NUMBER"}, hostile(seed)))


def test_patent_abstracts(zh_en, translate, shared_data):
    arrange = hostile(0)
    lines = [line for line in read_lines(shared_data / "segment/patent/abstracts.txt.xz") if digit_runs(line)]
    assert [(line, found) for line in lines if (found := faults(line, translate(zh_en, line, None, arrange)))] == []


@pytest.mark.parametrize("language", ["zh", "ja"])
def test_hard_input(request, translate, shared_data, language):
    text = request.getfixturevalue(f"{language}_en")
    for case in map(json.loads, read_lines(shared_data / f"hard-input/{language}.jsonl")):
        output = translate(text, case["text"], arrange=lambda path: path[::-1])
        assert len(output.splitlines()) <= 1
        assert bool(output) == bool(case["text"].strip())
        assert all(re.search(rf"(?<!\d){re.escape(kept)}(?!\d)", output) for kept in case["keep"]), output


@pytest.mark.parametrize("language", ["en", "de", "fr"])
def test_reference_signs_survive_a_round_trip(translate, shared_data, language):
    lines = list(read_lines(shared_data / f"translate/ep-claims/test.{language}"))
    text = prepare_corpus(lines, lines, language, language).text
    signs = re.compile(r"\w+ \([0-9][^()]{0,30}\)").findall
    assert sum(len(signs(line)) for line in lines) > 500
    for line in lines:
        assert not Counter(signs(line.lower())) - Counter(signs(translate(text, line).lower()))


GLOSSARY = {
    "电缆": "cable",
    "连接": "joins",
    "底座": "base",
    "上": "on",
    "至": "to",
    "阀": "valve",
    "固定": "fixed",
    "在": "at",
}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("[0012] 电缆（324）连接底座（321）", "[0012] base (321) joins cable (324)"),
        ("固定在底座14上", "on base 14 at fixed"),
        ("A01B1/00至A01B3/00", "A01B1/00 to A01B3/00"),
        ("<b>阀</b>", "<b>valve</b>"),
    ],
)
def test_reversing_the_words_leaves_signs_ranges_and_tags_right(zh_en, translate, line, expected):
    assert translate(zh_en, line, GLOSSARY, lambda path: path[::-1]).lower() == expected.lower()


def test_a_full_stop_stays_one_whatever_its_rule_says(zh_en, translate):
    assert translate(zh_en, "电池。", {"电池": "battery", "。": "cubicles"}).lower() == "battery."
