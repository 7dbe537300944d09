import json
import shutil
from collections import Counter

import lxml.html
import pytest

import hiero
from hiero.explanation.as_html import page
from hiero.explanation.glosses import gloss
from hiero.explanation.linked import link_matrices

SENTENCE = "当压力超过阈值时，控制器打开阀门。"
MARKUP = "<img src=x onerror=alert(1)>"


def leaves(rules, side, number=0):
    symbols = getattr(rules[number], side)
    return [word for s in symbols for word in (leaves(rules, side, s) if isinstance(s, int) else [s])]


def test_the_rules_shares_add_up_to_the_decoders_score(any_translator, demo):
    for sentence in demo["test.zh"]:
        found = hiero.explain(any_translator, sentence)
        assert found.score == pytest.approx(sum(own.score for own in found.decoded.translations), abs=2e-3)
        for derivation, translation in zip(found.derivations, found.decoded.translations, strict=True):
            assert sum(rule.score for rule in derivation.rules) == pytest.approx(translation.score, abs=2e-3)
            assert sum(rule.share for rule in derivation.rules) == pytest.approx(1)
            values = Counter()
            for rule in derivation.rules:
                values.update({part.feature: part.value for part in rule.features})
            assert [values[name] for name in translation.features] == pytest.approx(
                list(translation.features.values()), abs=2e-3
            )


def test_every_feature_is_put_in_plain_words(any_translator):
    assert [name for name in any_translator.decoder.weights if not gloss(name)] == []


def test_a_rule_pays_the_language_models_for_its_own_words(any_translator, demo):
    """Search's estimates would leave gains with the root, and a probability is never above 1."""
    for sentence in demo["test.zh"]:
        for derivation in hiero.explain(any_translator, sentence).derivations:
            for rule in derivation.rules:
                assert all(part.value < 0 for part in rule.features if part.feature.endswith("Model"))
            assert not any(part.feature.startswith("Context") for part in derivation.rules[0].features)


def test_the_trees_spell_the_two_sentences(any_translator, demo):
    reordered = 0
    for sentence in [*demo["test.zh"], "风扇的电机的温度", "弹簧的长度的阈值。"]:
        found = hiero.explain(any_translator, sentence)
        pieces = [piece for piece in found.decoded.sentence.all_pieces if piece.arcs]
        for derivation, translation, piece in zip(found.derivations, found.decoded.translations, pieces, strict=True):
            assert leaves(derivation.rules, "target") == translation.words
            assert "".join(leaves(derivation.rules, "source")) == "".join(a[2] for a in piece.arcs if a[3] is None)
            gaps = [[symbol for symbol in rule.target if isinstance(symbol, int)] for rule in derivation.rules]
            reordered += any(numbers != sorted(numbers) for numbers in gaps)
    assert reordered


def test_each_rule_names_training_pairs_that_hold_its_words(any_translator, demo):
    for rule in hiero.explain(any_translator, SENTENCE).derivations[0].rules[1:]:
        assert rule.kind == "learnt" and 1 <= len(rule.pairs) <= 3
        for pair in rule.pairs:
            row = int(pair.origin.rpartition(" ")[2]) - 1
            assert pair[:2] == (demo["train.zh"][row], demo["train.en"][row])
            assert all(word in pair.source for word in rule.source if isinstance(word, str) and word.isalpha())
            assert all(word in pair.target.lower() for word in rule.target if isinstance(word, str))


def test_terms_copies_and_corrections_are_told_apart(demo_model, tmp_path):
    translator = hiero.Translator(shutil.copytree(demo_model, tmp_path / "model"), glossary={"阀门": "stopcock"})
    rules = hiero.explain(translator, "控制器打开阀门和鲸。").derivations[0].rules
    assert [(rule.source, rule.target) for rule in rules if rule.kind == "term"] == [(["阀门"], ["stopcock"])]
    assert [(rule.source, rule.target) for rule in rules if rule.kind == "copied"] == [(["鲸"], ["jing"])]
    translator.update([("电机和泵的温度", "the temperature of the motor and the pump")], "desk")
    rules = hiero.explain(translator, "测量电机和泵的温度。").derivations[0].rules
    origins = {pair.origin for rule in rules if rule.kind == "corrected" for pair in rule.pairs}
    assert origins == {"update 1: desk, pair 1"}


def test_a_stored_sentence_gives_its_origin_and_what_the_rules_would_do(translator, demo):
    found = hiero.explain(translator, demo["train.zh"][4])
    assert (found.result.text, found.result.answered_by) == (demo["train.en"][4], "memory")
    assert found.result.origin in str(found) and found.derivations[0].rules[1].pairs


def test_the_link_matrix_joins_words_that_translate_each_other(translator):
    [matrix] = link_matrices(translator.detail(SENTENCE))
    links = {(matrix.source[row], matrix.target[column]) for row, column in matrix.links}
    assert {("压力", "pressure"), ("阀门", "valve")} <= links and ("压力", "valve") not in links


def test_text_stays_text_in_a_notebook_a_page_and_a_terminal(demo_model, tmp_path):
    translator = hiero.Translator(shutil.copytree(demo_model, tmp_path / "model"))
    translator.update([(f"泵{MARKUP}打开。", f"The pump {MARKUP} opens \x1b[2J.")], MARKUP)
    found = hiero.explain(translator, f"泵{MARKUP}打开。", f"</q>{MARKUP}")
    for html in (found._repr_html_(), page(found)):
        tree = lxml.html.fromstring(html)
        assert not tree.xpath("//img | //script") and MARKUP in tree.text_content()
        assert tree.find_class("hiero-tree")
    assert "\x1b" not in str(found)


@pytest.mark.parametrize("sentence", ["12.5%", "[0001]", "(3)", "……", "<s> ||| [X,1]", "1. 一种泵。图3是泵。"])
def test_odd_lines_are_explained(any_translator, sentence):
    found = hiero.explain(any_translator, sentence, "A pump")
    assert json.loads(json.dumps(found.to_dict()))["translation"] == any_translator.translate(sentence)
    assert found.verdict.message[:20] in str(found) and found.verdict.message[:20] in page(found)


@pytest.mark.parametrize(("sentence", "problem"), [(" ", "empty"), ("泵\n阀", "several lines"), ("泵" * 5001, "limit")])
def test_what_is_not_one_sentence_is_refused(translator, sentence, problem):
    with pytest.raises(hiero.HieroError, match=problem):
        hiero.explain(translator, sentence)


def test_the_command_writes_text_json_or_a_page(run_hiero, demo_model, translator, tmp_path):
    text = run_hiero("explain", demo_model, "--wanted", "A pump.", stdin=f"\ufeff{SENTENCE}\r\n").stdout
    assert text == f"{hiero.explain(translator, SENTENCE, 'A pump.', examples=2)}\n"
    data = json.loads(run_hiero("explain", demo_model, SENTENCE, "--json").stdout)
    assert sum(rule["score"] for rule in data["clauses"][0]["rules"]) == pytest.approx(data["score"], abs=2e-3)
    run_hiero("explain", demo_model, SENTENCE, "-o", tmp_path / "why.HTML")
    assert (tmp_path / "why.HTML").read_text("utf-8").startswith("<!doctype html>")
