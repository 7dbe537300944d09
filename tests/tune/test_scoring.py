import json

import pytest
import sacrebleu

from hiero.core.errors import HieroError
from hiero.tune.scoring import score

REFERENCES = ["The valve is closed by a spring.", "", "A motor drives the shaft."]
OTHERS = ["A spring closes the valve.", "Nothing.", "The shaft is driven by a motor."]
SYSTEM = ["The valve is closed by the spring.", "stray", "The shaft is driven by the motor."]


def test_scores_equal_sacrebleus_with_several_references_and_an_empty_one():
    [row] = score([SYSTEM], [REFERENCES, OTHERS])
    oracles = (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf, sacrebleu.corpus_ter)
    assert [item.value for item in row] == [oracle(SYSTEM, [REFERENCES, OTHERS]).score for oracle in oracles]
    assert "nrefs:2" in row[0].signature


@pytest.mark.parametrize(
    "language, system, reference, tokeniser",
    [
        ("zh-CN", "所述阀门由弹簧关闭。", "所述阀门由弹簧打开。", "tok:zh"),
        ("ja", "前記弁はばねによって閉じられる。", "前記弁はばねによって開かれる。", "tok:ja-mecab"),
        ("en", "The name 京都 means capital city.", "The name 京都 means capital town.", "tok:13a"),
    ],
)
def test_the_tokeniser_follows_the_language_whether_named_or_not(language, system, reference, tokeniser):
    [[bleu, _, ter]] = named = score([[system]], [[reference]], language)
    assert tokeniser in bleu.signature
    assert 30 < bleu.value < 100 and 0 < ter.value < 60
    assert score([[system]], [[reference]]) == named


def test_only_a_real_difference_is_significant():
    reference = [f"the shaft {n} is driven by a motor" for n in range(40)]
    weak = [line.replace("driven", "turned" if n % 3 else "driven") for n, line in enumerate(reference)]
    [baseline], [same], [better] = score([weak, weak, reference], [reference], metrics=["bleu"])
    assert (baseline.p_value, same.p_value) == (None, 1.0)
    assert better.p_value < 0.01


@pytest.mark.parametrize("systems, references", [(["a b"], ["a b"]), ([["a"]], [["a", "b"]]), ([[]], [[]]), ([], [])])
def test_misshapen_arguments_are_refused(systems, references):
    with pytest.raises(HieroError):
        score(systems, references)


def test_only_lf_and_crlf_end_a_line(run_hiero, tmp_path):
    (tmp_path / "ref").write_bytes("\ufeffa b\rc d e\r\nf g\u2028h i j\r\n".encode())
    result = run_hiero("score", "--ref", tmp_path / "ref", "--json", "-m", "bleu", stdin="a b c d e\nf g h i j\n")
    assert json.loads(result.stdout)[0]["value"] == pytest.approx(100)
    assert "ref:2: this line has no partner" in run_hiero("score", "-r", tmp_path / "ref", stdin="a\n", status=1).stderr
