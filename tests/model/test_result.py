import pytest
from hypothesis import given
from hypothesis import strategies as st

import hiero
from hiero.text.normalize import fold_width, tidy
from hiero.text.spans import RawSpans, Span


@pytest.fixture(scope="module")
def translator(demo_model):
    return hiero.Translator(demo_model, memory=False)


def linked(result):
    return {(source.of(result.source), target.of(result.text).lower()) for source, target in result.links}


def test_links_join_the_characters_of_the_raw_texts(translator):
    result = translator.detail("\u3000[0007]  电机（１２）包括\u200b弹簧。 阀门的长度为３.５mm。")
    assert result.text == translator.translate(result.source)
    expected = {("[0007]", "[0007]"), ("电机", "motor"), ("（１２）", "(12)"), ("弹簧", "spring"), ("阀门", "valve")}
    assert expected <= linked(result)
    assert [part.source.of(result.source)[-3:] for part in result.parts] == ["弹簧。", "mm。"]
    assert " ".join(part.target.of(result.text) for part in result.parts) == result.text


def test_links_reach_into_the_gaps_of_a_claim(translator):
    result = translator.detail("2. 根据权利要求1所述的电机，其特征在于，所述电机包括弹簧。")
    assert {("2.", "2."), ("1", "1"), ("弹簧", "spring")} <= linked(result)


def test_unknown_words_lower_the_confidence(translator):
    known, unknown = translator.details(["电机包括弹簧。", "电机包括饕餮。"])
    assert known.unknown_words == [] and [word.text for word in unknown.unknown_words] == ["饕餮"]
    assert 0 < unknown.confidence < known.confidence <= 1


def test_alternatives_are_distinct_finished_lines(translator):
    result = translator.detail("电机(12)包括弹簧。阀门包括转轴。")
    texts = [other.text for other in result.alternatives(4)]
    assert len({result.text, *texts}) == 5 and all("(12)" in text for text in texts)


PIECES = [
    "电机",
    "包括",
    "的",
    "。",
    "，",
    " ",
    "\t",
    "\u200b",
    "ｶﾞ",
    "ﾟ",
    "(3)",
    "２０年",
    "第3",
    "a.b",
    '"',
    "😀",
    "[0001]",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_each_word_is_found_where_it_was_written(translator, line):
    result = translator.detail(line)
    for piece in result.sentence.all_pieces:
        for token, span in zip(piece.tokens, piece.spans, strict=True):
            if token.strip().isalpha() and token.strip() != "年":
                assert span.of(result.sentence.text) == token.strip()
    assert all(source.of(line) and target.of(result.text) for source, target in result.links)
    assert fold_width(tidy(RawSpans(line)(Span(0, len(tidy(line)))).of(line))) == result.sentence.text
    assert 0 <= result.confidence <= 1
