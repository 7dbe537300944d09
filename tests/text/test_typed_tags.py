import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

SENTENCE = "当压力超过阈值时，控制器打开阀门。"
CLAIM = "根据权利要求2所述的电池，其特征在于，所述壳体由钢制成。"
TAG = re.compile("<[^<>]*>")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("<b>控制器</b>打开阀门。", "The <b>controller</b> opens the valve."),
        ("<p>控制器打开阀门。</p>", "<p>The controller opens the valve.</p>"),
        ("<b> 控制器打开阀门。", "<b>The controller opens the valve."),
        ("<b>控制器打开阀门。</b>泵停止。", "<b>The controller opens the valve.</b> The pump stops."),
        ("泵停止。<br/>泵停止。", "The pump stops. <br/>The pump stops."),
        ("该结构可以延长<b>电机</b>的<i>寿命</i>。", "The structure can extend the <i>life</i> of the <b>motor</b>."),
        ("<b>1.</b> 一种装置，包括壳体。", "<b>1.</b> An apparatus, comprising a housing."),
        ("<b></b>", "<b></b>"),
    ],
)
def test_tags_follow_their_words(demo_translator, line, expected):
    assert demo_translator.translate(line) == expected


@pytest.mark.parametrize("kept", ["H<sub>2</sub>O", "1<b>2</b>", "<stdin>", "标记<script>...</script>"])
def test_a_tag_that_is_part_of_the_text_stays_code(zh_en, kept):
    assert zh_en.read(f"{kept}打开阀门").markup is None


@given(
    st.sampled_from([SENTENCE, CLAIM, "泵停止。控制器打开阀门。"]), st.lists(st.integers(0, 30), min_size=6, max_size=6)
)
def test_tags_change_no_word_and_stay_well_nested(demo_translator, line, places):
    tags = ["<b>", "<i>", "</i>", "</b>", '<a href="x">', "</a>"]
    tagged = line
    for place, tag in reversed(list(zip(sorted(places), tags, strict=True))):
        tagged = tagged[: min(place, len(line))] + tag + tagged[min(place, len(line)) :]
    result = demo_translator.detail(tagged, memory=False)
    assert TAG.sub("", result.text) == demo_translator.detail(line, memory=False).text
    assert {(tag.getparent().tag, tag.tag) for tag in etree.XML(f"<p>{result.text}</p>").iterdescendants()} == {
        ("p", "b"),
        ("b", "i"),
        ("p", "a"),
    }
    linked = {(TAG.sub("", ours.of(tagged)), theirs.of(result.text)) for ours, theirs in result.links}
    assert linked & {("阀门", "valve"), ("电池", "battery")}


def test_the_memory_answers_inside_tags_but_not_across_them(demo_translator, demo):
    source, target = demo["train.zh"][0], demo["train.en"][0]
    result = demo_translator.detail(f"<p><b>{source}</b></p>")
    assert (result.answered_by, result.text) == ("memory", f"<p><b>{target}</b></p>")
    assert demo_translator.detail(f"<b>{source[:3]}</b>{source[3:]}").answered_by == "decoder"
