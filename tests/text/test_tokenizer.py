from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.standalone import LineTokenizer, read_terms
from hiero.text.tokenizer import Tokenizer

tokenizer_for = cache(LineTokenizer)
ANY_TEXT = st.text(
    st.sampled_from("装置一十年のカｶﾞ aZé1２.,-\"'()<>/%²\u3000\r\x01\u0301😀") | st.characters(codec="utf-8")
)


@pytest.mark.parametrize(
    ("language", "line", "words"),
    [
        (
            "en",
            "The well-known e.g. Dr. Smith's os.path.join().",
            "the well - known e.g. dr. smith 's os.path.join () .",
        ),
        ("en", 'He said "no" - twice', "he said “ no ” – twice"),
        ("fr", "L'axe d'entrée", "l' axe d' entrée"),
        ("zh", "浓度为０.５mmol/L，下降26.95%，-20℃", "浓度 为 0.5mmol/l , 下降 26.95% , -20°c"),
        ("zh", "\ufeff测量\u3000装置\u2028方法", "测量 装置 方法"),
        ("lzh", "學而時習之", "學 而 時 習 之"),
        ("ja", "ﾌﾟﾚｰﾄを動かす", "プレート を 動かす"),
        ("de", " \t", ""),
    ],
)
def test_words(language, line, words):
    assert tokenizer_for(language).format(line, placeholders=False) == words


@given(st.sampled_from(["en", "zh", "ja"]), ANY_TEXT)
def test_tokens_join_to_the_text_and_are_words(language, line):
    text = fold_width(tidy(line))
    tokens = tokenizer_for(language).tokens(line, placeholders=False)
    assert "".join(" " * (token[0] == " ") + spelling(token) for token in tokens).strip() == text
    assert all(len(lookup_form(token).encode().split()) == 1 for token in tokens)


@given(st.sampled_from(["en", "zh", "ja"]), ANY_TEXT)
def test_keep_text_only_inserts_spaces(language, line):
    assert "".join(tokenizer_for(language).words(line)) == "".join(line.split())


def test_a_very_long_run_is_not_cut_short():
    run = "あいう漢字" * 3000
    assert "".join(Tokenizer("ja").split(run)) == " " + run


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["See Fig. 3 of U.S. Patent 5,123 by J. Smith.", "It is 3.5 mm at http://a.org/x.", "Why?"]),
        ("zh", ["1.温度为3.5度（见上。另见下）。", "详见www.a.com。", "好！"]),
        ("ja", ["「回る。」と述べた。", "止まる。"]),
    ],
)
def test_sentences(language, sentences):
    assert tokenizer_for(language).sentences((" " * (language == "en")).join(sentences)) == sentences


def test_tags():
    assert tokenizer_for("zh").format("加热3个装置", pos=True).startswith("加热/v $N3/ENT 个/q")
    assert tokenizer_for("ja").format("軸が回る", keep_text=True, pos=True) == "軸/名詞 が/助詞 回る/動詞"
    pytest.importorskip("textblob")
    assert tokenizer_for("en").format("The valve", pos=True) == "the/DT valve/NN"


@pytest.mark.parametrize(
    "content", ["醚酮加\t3\t1.2\n", '\ufeffterm,count\r\n\r\n"醚酮加",3\r\n', "醚酮加 3 n\n", "醚酮加;3"]
)
def test_a_user_dictionary_keeps_terms_whole(tmp_path, content):
    (tmp_path / "terms").write_text(content, "utf-8", newline="")
    assert LineTokenizer("zh", read_terms(tmp_path / "terms")).words("将醚酮加热") == ["将", "醚酮加", "热"]


def test_command(run_hiero):
    assert run_hiero("tokenize", "-l", "zh-CN", stdin="２０１９年3月8日的装置\n\n").stdout == "$DATE 的 装置\n\n"
    assert run_hiero("tokenize", "-l", "zh", "--keep-text", stdin="底座１４上\n").stdout == "底座 １４ 上\n"
    assert "not a language code" in run_hiero("tokenize", "-l", "klingon", status=1).stderr
