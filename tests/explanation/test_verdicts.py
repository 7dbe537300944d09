import pytest

import hiero
from hiero.explanation import reach
from hiero.explanation.verdict import judge

SENTENCE = "当压力超过阈值时，控制器打开阀门。"
CLAIM = "根据权利要求2所述的电池，其特征在于，所述壳体由钢制成。"


def verdict(translator, sentence, wanted):
    return hiero.explain(translator, sentence, wanted, examples=0).verdict


@pytest.mark.parametrize("sentence", [SENTENCE, CLAIM, "加热器(14)固定在底座(11)上。将溶液加热至65℃。"])
def test_an_alternative_loses_by_what_the_k_best_list_says(any_translator, sentence):
    found = hiero.explain(hiero.Translator(any_translator.folder, pop_limit=3000), sentence)  # as good as exact
    assert found.alternatives
    for text, score in found.alternatives[:3]:
        judged = verdict(any_translator, sentence, text)
        assert (judged.cause, judged.closest.text) == ("outranked", text)
        assert judged.margin == pytest.approx(score - found.score, abs=0.01)
        assert sum(part.score for part in judged.differences) == pytest.approx(judged.margin)
        assert min(judged.differences, key=lambda part: part.score).feature in judged.message


def test_what_a_wider_search_finds_was_missed(any_translator, demo):
    narrow, missed = hiero.Translator(any_translator.folder, pop_limit=1), 0
    for sentence in demo["test.zh"]:
        if (wide := any_translator.translate(sentence)) != narrow.translate(sentence):
            judged = verdict(narrow, sentence, wide)
            assert judged.cause == "missed" and judged.margin > 0
            missed += 1
    assert missed


def test_words_that_no_rule_writes_are_named(any_translator):
    judged = verdict(any_translator, SENTENCE, "When the pressure exceeds a threshold, the controller opens the tap.")
    assert (judged.cause, judged.missing_words, judged.margin) == ("unreachable", ("tap",), None)
    assert judged.closest.text.startswith("When the pressure exceeds a threshold, the controller opens")


def test_an_order_that_no_rule_gives_is_unreachable(translator):
    judged = verdict(translator, SENTENCE, "Valve the opens controller the threshold a exceeds pressure the when.")
    assert (judged.cause, judged.missing_words) == ("unreachable", ())


def test_causes_outside_the_search(translator, demo_model):
    own = translator.translate(SENTENCE)
    assert verdict(translator, SENTENCE, f" {own} ").cause == "same"
    assert verdict(translator, SENTENCE, own.upper()).cause == "spelling"
    judged = verdict(hiero.Translator(demo_model, glossary={"阀门": "stopcock"}), SENTENCE, own)
    assert judged.cause == "glossary" and "“stopcock” for 阀门" in judged.message


def test_the_memory_outranks_the_rules(translator, demo):
    pairs = ((line, translator.detail(line, memory=False).text) for line in demo["train.zh"])
    sentence, decoded = next((line, text) for line, text in pairs if text != translator.translate(line))
    assert verdict(translator, sentence, decoded).cause == "stored"


def test_a_search_past_its_effort_is_undecided(translator, monkeypatch):
    monkeypatch.setattr(reach, "EFFORT", 10)
    assert verdict(translator, SENTENCE, "The valve opens.").cause == "undecided"


def test_a_word_that_has_a_rule_is_never_copied(translator):
    assert verdict(translator, "控制器打开阀门。", "The controller opens the 阀门.").cause == "unreachable"


def test_a_copy_that_was_romanised_afterwards_is_recognised(translator):
    lines = (f"泵{word}泵" for word in translator.index.source_words if word.isalpha())
    results = map(translator.detail, lines)
    result = next(r for r in results if not r.translations[0].text.isascii() and r.text.isascii())
    assert reach.derive(result, reach.decoder_words(result, result.text)).text == result.text


@pytest.mark.parametrize(
    "sentence", ["1. 一种装置，包括壳体。", "一种电池包括装置。", "底座14上固定有<b>加热器</b>。", "泵停止电缆"]
)
def test_what_the_rules_can_write_is_never_called_unreachable(translator, sentence):
    result = translator.detail(sentence, memory=False)
    causes = {judge(result, result, other.text, []).cause for other in result.alternatives(25)}
    assert "outranked" in causes and "unreachable" not in causes


def test_an_article_that_the_writer_mended_is_derived(translator):
    result = translator.detail("1. 一种装置，包括壳体。")
    assert "An apparatus" in result.text and not any("an" in found.words for found in result.translations)
    assert reach.derive(result, reach.decoder_words(result, result.text)).text == result.text


def test_an_order_is_not_ruled_out_where_a_number_may_move(translator):
    judged = verdict(translator, "控制器14打开阀门。", "Valve the opens 14 controller the.")
    assert judged.cause == "undecided" and "may be moved" in judged.message
    assert verdict(translator, "控制器14打开阀门。", "The controller 14 opens the tap.").cause == "unreachable"
