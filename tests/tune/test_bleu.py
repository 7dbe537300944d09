import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

from hiero.tune.bleu import bleu, sentence_statistics

sentences = st.lists(st.sampled_from(["a", "b", "的", "<s>"]), max_size=12).map(" ".join)


@given(st.lists(sentences, min_size=1, max_size=5), st.lists(sentences, min_size=1, max_size=3))
def test_statistics_and_scores_equal_sacrebleus(translations, references):
    rows = sentence_statistics(translations, references)
    oracle = BLEU(tokenize="none")
    for translation, row, score in zip(translations, rows, bleu(rows), strict=True):
        expected = oracle.corpus_score([translation], [[reference] for reference in references])
        assert row.tolist() == [expected.sys_len, expected.ref_len, *expected.counts, *expected.totals]
        assert score == pytest.approx(expected.score)
    expected = oracle.corpus_score(translations, [[reference] * len(translations) for reference in references])
    assert bleu(rows.sum(axis=0, keepdims=True))[0] == pytest.approx(expected.score)
