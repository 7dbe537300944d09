import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from hiero.core.errors import HieroError, InputError
from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START, split_tokens
from hiero.grammar import load_grammar, save_packed, save_text
from hiero.grammar.extraction import Extraction
from hiero.grammar.files import write_text
from hiero.grammar.lookup import sentence_rules, spell_rules
from hiero.grammar.symbols import DIALECTS, Gap, RuleView
from hiero.grammar.writer import GrammarWriter
from tests.grammar.oracle import encode, spelt

X1, X2 = Gap("X", 1), Gap("X", 2)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("text") / "grammar"


def rules_of(grammar):
    return [rule for rules in grammar.streams() for rule in spell_rules(rules, grammar.symbols)]


def load(path, text, dialect="cdec", **options):
    path.write_bytes(text.encode())
    return load_grammar(path, dialect, **options)


@pytest.mark.parametrize(
    ("dialect", "line"),
    [
        ("cdec", "[X] ||| [X,1] 的 [X,2] ||| [X,2] of [X,1] ||| PhraseModel_0=-1 ||| 1-1"),
        ("cdec", "[X] ||| [X] 的 [X] ||| [2] of [1] ||| -1 ||| 1-1 0-2 ||| (X tree)"),
        ("cdec", "\ufeff# a comment\r\n\r\n[X]\t|||  [X,2] 的 [X,1] ||| [X,1] of [X,2] ||| -.1E+1; ||| 1-1\r\n"),
        ("joshua", "[X] ||| [X,1] 的 [X,2] ||| [X,2] of [X,1] ||| 1 ||| 1-1"),
        ("moses", "[X][X] 的 [X][X] [X] ||| [X][X] of [X][X] [X] ||| 0.36787944 ||| 0-2 1-1 2-0 ||| 1 1 1 ||| |||"),
    ],
)
def test_one_rule_in_every_spelling(path, dialect, line):
    expected = RuleView("X", (X1, "的", X2), (X2, "of", X1), {"PhraseModel_0": approx(-1)}, ((1, 1),))
    assert rules_of(load(path, line, dialect)) == [expected]


def test_values(path):
    def features(*arguments, **options):
        return rules_of(load(path, *arguments, **options))[0].features

    assert features("[X] ||| a ||| b ||| A=1;2 B=3 4") == {"A": 1, "PhraseModel_1": 2, "B": 3, "PhraseModel_3": 4}
    assert features("[X] ||| a ||| b ||| A=1 2 4", "joshua", unnamed="tm_") == {"A": 1, "tm_0": -2, "tm_1": -4}
    moses = "a ||| b ||| 0 1e-60 2 ||| ||| ||| sparse 3 |||"
    assert features(moses, "moses", unnamed=[*"pqr"]) == approx({"p": -100, "q": -100, "r": math.log(2), "sparse": 3})


@given(st.floats(-(2.0**100), 2.0**100, width=32) | st.floats(-10, 10, width=32))
def test_numbers_keep_seven_digits(path, value):
    grammar = load(path, f"[X] ||| a ||| b ||| V={value!r}")
    assert rules_of(grammar)[0].features["V"] == value
    save_text(grammar, path)
    assert float(path.read_text().split("=")[1]) == approx(value, rel=5.1e-7, abs=0)


def test_odd_but_valid_rules(path):
    lines = [
        "[S] ||| [NP,1] ||| [NP,1]",
        "[S] ||| [A,1] [B,2] [A,3] ||| [3] [1] [2] ||| |||",
        "[X] ||| 了 |||  ||| Drop=1 ||| ",
        "[X] ||| [0001] [1] [a] [X,1] <s> ||| [0001] [1] [b] [X,1] &lt; \\n",
    ]
    a, b, c, noun = Gap("A", 1), Gap("B", 2), Gap("A", 3), Gap("NP", 1)
    assert {rule[:3] for rule in rules_of(load(path, "\n".join(lines)))} == {
        ("S", (noun,), (noun,)),
        ("S", (a, b, c), (c, a, b)),
        ("X", ("了",), ()),
        ("X", ("[0001]", "[1]", "[a]", X1, "<s>"), ("[0001]", "[1]", "[b]", X1, "&lt;", "\\n")),
    }


def test_glue_grammars_hold_the_sentence_markers(path):
    moses = load(path, "<s> [X][S] </s> [X] ||| <s> [X][S] </s> [S] ||| 1 ||| 1-1 ||| 0", "moses")
    joshua = load(path, "[S] ||| <s> [S,1] </s> ||| <s> [S,1] </s> ||| 0", "joshua")
    side = (SENTENCE_START, Gap("S", 1), SENTENCE_END)
    assert rules_of(moses) == rules_of(joshua) == [RuleView("S", side, side, {"PhraseModel_0": 0}, ())]
    save_text(moses, path, "joshua")
    assert path.read_text() == "[S] ||| <s> [S,1] </s> ||| <s> [S,1] </s> ||| 0\n"
    with pytest.raises(HieroError, match="glue"):
        save_text(moses, path, "cdec")


def test_entities_can_be_kept(path):
    line = "&amp;lt; &#91; [X] ||| &quot; & [X] ||| 1 ||| ||| ||| |||\n"
    assert rules_of(load(path, line, "moses"))[0][1:3] == (("&lt;", "["), ('"', "&"))
    save_text(load(path, line, "moses", keep_entities=True), path, "moses", keep_entities=True)
    assert path.read_text() == line


def test_rules_of_one_source_side_keep_their_order_wherever_they_stand(path):
    grammar = load(path, "\n".join(f"[X] ||| {f} ||| {e}" for f, e in [("b", 3), ("a", 2), ("b a", 0), ("b", 1)]))
    assert [rule.target for rule in spell_rules(*sentence_rules(grammar, ["b", "c"]))] == [("3",), ("1",)]


@pytest.mark.parametrize(
    ("dialect", "line", "problem"),
    [
        ("cdec", "a title", "not a rule"),
        ("cdec", "a [X] ||| b [X] ||| 1", "starts with one label"),
        ("cdec", "[X] |||  ||| b", "source side is empty"),
        ("cdec", "[X] ||| [X,1] a ||| b", "do not pair off"),
        ("cdec", "[X] ||| [X] a ||| b", "no place on the target side"),
        ("cdec", "[X] ||| [X,1] a ||| [1] [1]", "do not pair off"),
        ("cdec", "[X] ||| [X,1] a [X,1] ||| [X,1]", "repeats a number"),
        ("cdec", "[X] ||| [X,1] a ||| [X,2]", "has no gap"),
        ("cdec", "[X] ||| [X,1] a ||| [Y,1]", "has no gap"),
        ("cdec", "[X] ||| a ||| b ||| A=nan", "finite number"),
        ("cdec", "[X] ||| a ||| b ||| A=1e39", "finite number"),
        ("cdec", "[X] ||| a ||| b ||| A=0,5", "finite number"),
        ("cdec", "[X] ||| a ||| b ||| A=", "finite number"),
        ("cdec", "[X] ||| a ||| b ||| A=1 A=2", "second value"),
        ("cdec", "[X] ||| a ||| b ||| A=1 ||| 0-1", "out of range"),
        ("cdec", "[X] ||| a ||| b ||| A=1 ||| 0", "not a link"),
        ("cdec", "[X] ||| a ||| " + "b " * 256, "more than 255"),
        ("moses", "a ||| b ||| 1 ||| ||| ||| |||\rc ||| d ||| 1", "carriage return"),
        ("joshua", "[X] ||| a ||| b ||| one", "finite number"),
        ("moses", "[X] ||| a ||| b ||| 1", "does not end in a label"),
        ("moses", "a [X] ||| b [X] ||| -1", "not a probability"),
        ("moses", "a [X] ||| b [X] ||| 1 1", "more or fewer"),
        ("moses", "a [X][X] [X] ||| b [X][X] [X] ||| 1 ||| 0-0", "do not pair off"),
        ("moses", "a [X][X] [X] ||| b [X][X] [X] ||| 1 ||| 1-0", "joins a gap to a word"),
        ("moses", "a [X][A] [X] ||| b [X][B] [X] ||| 1 ||| 1-1", "different labels"),
        ("moses", "a [NP][X] [X] ||| b [NP][X] [X] ||| 1 ||| 1-1", "not supported"),
        ("moses", "a [X] ||| b [X] ||| 1 ||| ||| ||| name", "has no value"),
    ],
)
def test_a_malformed_rule_is_refused_with_its_line(path, dialect, line, problem):
    good = "a [X] ||| b [X] ||| 1" if dialect == "moses" else "[X] ||| a ||| b ||| 1"
    with pytest.raises(InputError, match=problem) as error:
        load(path, f"{good}\n\n{line}\n{good}\n", dialect)
    assert error.value.line == 3


PIECES = [*"[]\\|,&;#=1X\u2028", "|||", "[X]", "[X,1]", "[1]", "[X][X]", "<s>", "</s>", "&lt;", "&#91;", "[0001]"]
TOKENS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join) | st.text(
    min_size=1, max_size=3
).filter(lambda word: split_tokens(word) == [word] and "\ufeff" not in word)


@pytest.mark.parametrize("dialect", DIALECTS)
@given(st.lists(st.tuples(TOKENS, TOKENS), min_size=1, max_size=3))
def test_any_token_survives_a_round_trip(path, dialect, words):
    pairs = [(*zip(*words, strict=True), [(i, i) for i in range(len(words))])]
    job = Extraction(*encode(pairs), features=["Rule"], threads=1)
    streams = list(job.streams())
    write_text(streams, GrammarWriter(job.symbols, dialect), path, threads=1)
    grammar = load_grammar(path, dialect)
    assert spelt(grammar.streams(), grammar.symbols) == spelt(streams, job.symbols)


def test_only_tokens_that_cdec_would_misread_are_escaped(path):
    text = "[X] ||| \\||| \\[0001] \\\\[X,1] [a,b] &lt; <s> \\a ||| \\[1] [0001] [X] \\[X,1] |||a |||\n"
    grammar = load(path, text)
    assert rules_of(grammar)[0].source[:3] == ("|||", "[0001]", "\\[X,1]")
    save_text(grammar, path)
    assert path.read_text() == text


@pytest.mark.parametrize("dialect", [*DIALECTS, "packed"])
def test_conversion_keeps_every_value(path, dialect):
    lines = ["[S] ||| [A,1] a [B,2] ||| [B,2] [A,1] b ||| -2 P=0.5 Count=5000 ||| 1-2", "[A] ||| c ||| ||| -1 P=-7"]
    original = load(path, "\n".join(lines))
    if dialect == "packed":
        save_packed(original, path)
        copy = load_grammar(path)
        assert load_grammar(path, unnamed="tm_").feature_names == ["tm_0", "P", "Count"]
    else:
        names = save_text(original, path, dialect)
        assert names == {"cdec": [], "joshua": ["PhraseModel_0"], "moses": ["PhraseModel_0", "P"]}[dialect]
        copy = load_grammar(path, dialect, unnamed=names)
    assert rules_of(copy) == [rule._replace(features=approx(rule.features, abs=1e-6)) for rule in rules_of(original)]
