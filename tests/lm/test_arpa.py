import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hiero.core.errors import HieroError, InputError
from hiero.corpus.vocabulary import Vocabulary, split_tokens
from hiero.lm import estimate, load_language_model, pack, read_arpa, unpack, write_arpa
from hiero.lm.arpa_lines import LineParser, format_ngrams

MODEL = """\\data\\
ngram 1=5
ngram 2=3
ngram 3=1

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-1\t</s>
-0.75\ta\t-0.25
-1.5\t7\t-0.125

\\2-grams:
-0.5\t<s> a\t-0.0625
-0.25\ta 7
-0.125\t7 </s>

\\3-grams:
-0.03125\t<s> a 7

\\end\\
"""
SENTENCES = [["a", "7"], ["7", "new"], []]
SCORES = [-0.5 - 0.03125 - 0.125, -0.5 - 1.5 - 0.125 - 2 - 1, -0.5 - 1]
AWKWARD = ["<s>", "</s>", "<unk>", "<UNK>", "\\<s>", "\\\\<unk>", "\\", "\\end\\", "\\2-grams:", "-1.5", "|||", "&lt;"]


@pytest.fixture
def load(tmp_path):
    def run(text, name="model.arpa", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_language_model(tmp_path / name, **options)

    return run


SAME_MODEL = {
    "as it is": MODEL,
    "byte order mark and CRLF": "\ufeff" + MODEL.replace("\n", "\r\n"),
    "spaces for tabs": MODEL.replace("\t", "  "),
    "padded lines": MODEL.replace("\n", " \t\n  "),
    "no blank lines": MODEL.replace("\n\n", "\n").rstrip(),
    "blank lines everywhere": MODEL.replace("\n", "\n\n"),
    "a title": "A model of patents\n# made today\n\n" + MODEL,
    "IRSTLM's header": MODEL.replace("ngram ", "ngram  ").replace("=", "=     "),
    "capitals": MODEL.replace("data", "DATA").replace("ngram", "NGRAM").replace("<unk>", "<UNK>"),
    "other numerals": MODEL.replace("-0.75", "-7.5E-01").replace("-0.25", "-.250000000000000000000001"),
    "minus infinity": MODEL.replace("-99", "-Inf"),
    "a zero backoff at the top": MODEL.replace("<s> a 7", "<s> a 7\t0"),
    "an empty top order": MODEL.replace("3=1", "3=1\nngram 4=0").replace("\\end", "\\4-grams:\n\\end"),
}


@pytest.mark.parametrize("name", SAME_MODEL)
def test_ways_of_writing_one_model(name, load):
    assert list(map(load(SAME_MODEL[name]).score, SENTENCES)) == SCORES


def test_compressed_and_other_encodings(load):
    assert load(gzip.compress(MODEL.encode()), "model.arpa.gz").score(["a", "7"]) == SCORES[0]
    assert (
        load(
            MODEL.replace("7\t", "七\t").replace(" 7", " 七").replace("\t7", "\t七").encode("gbk"), encoding="gbk"
        ).score(["a", "七"])
        == SCORES[0]
    )


def test_without_unk_an_unknown_word_scores_minus_100(load):
    assert load(MODEL.replace("1=5", "1=4").replace("-2\t<unk>\n", "")).score(["7", "new"]) == SCORES[1] + 2 - 100


def test_beside_unk_the_capital_spelling_is_a_word(load):
    model = load(MODEL.replace("1=5", "1=7").replace("-2\t<unk>", "-2\t<unk>\n-3\t<UNK>\n-4\t\\<UNK>"))
    assert [model.score([word]) for word in ("new", "<UNK>", "\\<UNK>")] == [-3.5, -4.5, -5.5]


def test_a_probability_of_zero_stays_finite(load):
    assert load(MODEL.replace("-2\t<unk>", "-inf\t<unk>")).score(["new"]) == -0.5 - 999 - 1


@pytest.mark.parametrize(
    ("old", "new", "line", "problem"),
    [
        ("\\data\\", "data", 1, "not an ARPA file"),
        ("\\data\\", "iARPA\n\\data\\", 1, "IRSTLM"),
        ("ngram 2=3", "ngram 3=3", 3, "expected ngram 2=COUNT"),
        ("ngram 2=3", "ngram 2=-3", 3, "expected ngram 2=COUNT"),
        ("ngram 2=3", "ngram 2=99999999999", 3, "past the limit"),
        ("ngram 3=1", "\n".join(f"ngram {n}=0" for n in range(3, 18)), 18, "past the limit"),
        ("ngram 2=3", "ngram 2=2000000000", 18, "after 3, but the header promises 2,000,000,000"),
        ("ngram 2=3", "ngram 2=2", 18, "after 3, but the header promises 2"),
        ("\\2-grams:", "\\3-grams:", 13, "expected \\2-grams:"),
        ("-1\t</s>", "-1\tb", 6, "lack </s>"),
        ("-1.5\t7", "-1.5\ta", 11, "listed twice"),
        ("7 </s>", "a 7", 16, "listed twice"),
        ("-0.25\ta 7", "-0,25\ta 7", 15, "'-0,25' is not a log probability"),
        ("-0.25\ta 7", "nan\ta 7", 15, "'nan' is not a log probability"),
        ("-0.25\ta 7", "0.25\ta 7", 15, "above 0"),
        ("\ta 7\n", "\ta\n", 15, "too few words"),
        ("\ta 7\n", "\ta b\n", 15, "'b' is not among the 1-grams"),
        ("\ta 7\n", "\ta 7 a\n", 15, "not a backoff weight"),
        ("\ta 7\n", "\ta 7 1e99\n", 15, "not a backoff weight"),
        ("\ta 7\n", "\ta 7 -1 -2\n", 15, "'-2' follows the backoff weight"),
        ("<s> a 7", "<s> a 7\t-1", 19, "no higher order"),
        ("\n\\end\\\n", "", 19, "ends before \\end\\"),
        ("\\end\\\n", "\\end\\\n\\data\\\n", 22, "text after"),
    ],
)
def test_a_fault_is_reported_with_its_line(old, new, line, problem, load):
    with pytest.raises(InputError) as caught:
        load(MODEL.replace(old, new))
    assert (caught.value.line, problem in caught.value.problem) == (line, True), caught.value


def test_line_numbers_hold_in_a_file_of_many_blocks(load):
    words = "".join(f"-5\tword{number}\t-0.5\n" for number in range(100_000))
    with pytest.raises(InputError, match=r":100015: .*too few"):
        load(MODEL.replace("1=5", "1=100005").replace("-1\t</s>\n", "-1\t</s>\n" + words).replace("\ta 7\n", "\ta\n"))


@given(st.lists(st.sampled_from(AWKWARD) | st.text("a\\<s>#-1\0\x1c\x85\xa0\u2028\ufeff词😀", max_size=4), max_size=8))
def test_any_token_survives_a_round_trip(estimate_text, tmp_path_factory, tokens):
    tokens = split_tokens(" ".join([*tokens, "a"]))
    path, ngrams = tmp_path_factory.getbasetemp() / "tokens.arpa", estimate_text(" ".join(tokens) + "\n", 3)
    write_arpa(ngrams, path, threads=1)
    again = read_arpa(path)
    assert list(again.words) == list(ngrams.words)
    assert set(list(again.words)[3:]) == set(tokens)
    for level, expected in zip(again.levels, ngrams.levels, strict=True):
        np.testing.assert_equal(level, expected)


@pytest.mark.parametrize(("order", "pruned"), [(1, 0), (2, 0), (3, 0), (5, 0), (5, 0.7), (4, 1)])
def test_a_table_can_be_written_as_arpa(order, pruned, random_model, load, tmp_path):
    plain, sentences = random_model(0, order, pruned)
    model = load(plain.arpa())
    write_arpa(unpack(model), tmp_path / "again.arpa")
    for again in load_language_model(tmp_path / "again.arpa"), pack(unpack(model)):
        assert again.counts == model.counts
        assert list(map(again.score, sentences)) == pytest.approx(list(map(plain.score, sentences)), abs=2e-4)


def test_only_words_that_look_like_markers_are_escaped(estimate_text, tmp_path):
    write_arpa(estimate_text("<s> \\<s> <UNK> &lt; \\ <s>x\n", 1), tmp_path / "model.arpa")
    written = [line.split("\t")[1] for line in (tmp_path / "model.arpa").read_text().splitlines() if "\t" in line]
    assert written == ["<unk>", "<s>", "</s>", "\\<s>", "\\\\<s>", "\\<UNK>", "&lt;", "\\", "<s>x"]


def test_a_word_with_a_space_cannot_be_written(tmp_path):
    sentences = Vocabulary().encode("a\n")
    with pytest.raises(HieroError, match="white space"):
        write_arpa(estimate(sentences, Vocabulary(["two words"]), 2), tmp_path / "model.arpa")


def test_words_that_differ_only_in_length_or_first_byte_are_told_apart():
    words = [first + filler * length for length in range(16) for first in "\0a" for filler in ("\0", "b")]
    words = list(dict.fromkeys(words))
    parser = LineParser()
    run = parser.parse("".join(f"-1 {word}\n" for word in words * 2).encode(), 0, 1)
    assert run.words[0].tolist() == [*range(len(words))] * 2
    parser.number_words(np.arange(len(words), dtype=np.int32) + 3)
    run = parser.parse("".join(f"-1 {word} {word}\n" for word in words * 2).encode(), 0, 2)
    assert run.words.tolist() == [[*range(3, len(words) + 3)] * 2] * 2


@given(st.from_regex(r"-?[0-9]{0,3}\.?[0-9]{0,20}(e-[0-9])?[.:/é-]?", fullmatch=True).filter(bool))
def test_a_score_is_read_as_python_reads_it(numeral):
    run = LineParser().parse(f"-1 a {numeral}\n{' ' * 30}\n".encode(), 0, 1)
    try:
        expected = [max(float(numeral), -999)] if float(numeral) <= 999 else []
    except ValueError:
        expected = []
    assert run.backoffs.tolist() == np.array(expected, np.float32).tolist()


@pytest.mark.parametrize(("old", "line"), [("\\data", 1), ("7\t-0.125", 11), ("7 </s>", 16), ("\\end", 21)])
def test_invalid_text_is_reported_with_its_line(old, line, load):
    with pytest.raises(InputError, match=f":{line}: this is not utf-8"):
        load(MODEL.encode().replace(old.encode(), b"\xff" + old.encode()))


def test_scores_are_printed_to_the_last_bit():
    scores = -(10 ** np.random.default_rng(0).uniform(-8, 2.9, 20_000)).astype(np.float32)
    lines = format_ngrams(np.zeros((1, len(scores)), np.int32), scores, -scores, Vocabulary(["a"]))
    run = LineParser().parse(lines, 0, 1)
    np.testing.assert_equal((run.probabilities, run.backoffs), (scores, -scores))


@pytest.mark.parametrize("order", [2, 5])
def test_kenlm_reads_what_we_write(order, estimate_text, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    lines = [" ".join(f"w{i * j % 13}" for j in range(i % 9)) for i in range(200)]
    ngrams = estimate_text("\n".join([*lines, " ".join(AWKWARD), ""]), order)
    write_arpa(ngrams, tmp_path / "model.arpa")
    ours, theirs = pack(ngrams), kenlm.Model(str(tmp_path / "model.arpa"))
    for line in [*lines[:30], "w1 new w5 w3 ||| &lt;"]:
        assert ours.score(line.split()) == pytest.approx(theirs.score(line), abs=1e-4)
    assert ours.score(["<s>", "</s>"]) == pytest.approx(theirs.score("\\<s> \\</s>"), abs=1e-4)
