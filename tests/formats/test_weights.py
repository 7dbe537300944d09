import math

import pytest

from hiero.core.errors import HieroError, InputError
from hiero.formats.conventions import Conversion
from hiero.formats.nbest import Entry, convert_nbest, format_entry, parse_entry, read_nbest
from hiero.formats.weights import format_weights, mismatches, read_weights

DIALECTS = ("cdec", "moses", "joshua")


@pytest.mark.parametrize(
    "text",
    [
        "Glue 0.5\nCost -2\n",
        "\ufeffGlue\t.5\r\n\r\n  Cost   -2e0  ",
        "# tuned\nGlue=0.5 # a comment\n// another\nCost = −2\n",
        "[weight]\nGlue= +0.5\nCost= -2.\n",
        "Tuned weights\n\nFeature,Weight\nGlue,0.5\n,\nCost,-2\n",
        'sep=;\n"Glue";"0.5";\n"Cost";"-2";\n',
        '"Glue"\t"0.5"\n"Cost"\t"-2"\n',
        "Glue: 0.5\nCost: -2\n",
        "Glue 0.5\nCost -2\nGlue 0.5\n",
    ],
)
def test_weights_as_users_save_them(write, text):
    assert read_weights(write(weights=text)) == {"Glue": 0.5, "Cost": -2}


def test_names_may_hold_punctuation(write):
    assert read_weights(write(weights="a=b 1\nRB:x_, 2\nx#y 3\n")) == {"a=b": 1, "RB:x_,": 2, "x#y": 3}


def test_groups_of_moses(write):
    expected = {"LM0": 0.5, "TM0_0": 1, "TM0_1": 2}
    assert read_weights(write(weights="LM0= 0.5\nTM0= 1 2\n"), "moses") == expected
    assert read_weights(write(weights="LM0= 0.5\nTM0= 1\nTM0= 2\n"), "moses") == expected
    assert format_weights(expected, "moses") == "LM0= 0.5\nTM0= 1 2\n"


@pytest.mark.parametrize(
    "line", ["B", "B one", "B 0,5", "B;0,5", "B nan", "B inf", "B 1e99", "B 1 2", "A 2", "B 1_0", "B 1\rC 2", "3"]
)
def test_a_bad_weight_is_named_with_its_line(write, line):
    with pytest.raises(InputError, match="weights:3: "):
        read_weights(write(weights=f"A 1\n\n{line}\n"))


def test_mismatches():
    stray, weightless = mismatches({"Glue": 1, "LanguageModle": 1, "Old": 0}, ["Glue", "LanguageModel", "A"], ["A"])
    assert stray.endswith(": LanguageModle (is it LanguageModel?).") and weightless.endswith(": LanguageModel.")
    with pytest.raises(HieroError, match="write Glue"):
        mismatches({"glue": 1}, ["Glue"])


WEIGHTS = {"LanguageModel": 2, "LanguageModel_OOV": -1, "WordPenalty": -3, "Glue": 0.5, "PassThrough": -4}
WEIGHTS |= {"PhraseModel_0": 0.25, "PhraseModel_1": 0.75, "Sparse": 9}


def test_converted_weights():
    assert Conversion("cdec", "joshua", ["B", "A"]).weights({"A": 1, "B": 2}) == {"tm_pt_1": 1, "tm_pt_0": 2}
    assert Conversion("cdec", "moses").weights(WEIGHTS) == pytest.approx(
        {"LM0_0": 2 / math.log(10), "LM0_1": -1, "WordPenalty0": -3 / math.log(10), "TranslationModel1": 0.5}
        | {"UnknownWordPenalty0": 0.04, "TranslationModel0_0": 0.25, "TranslationModel0_1": 0.75, "Sparse": 9}
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_weights_survive_a_round_trip(write, dialect):
    path = write(weights=format_weights(Conversion("cdec", dialect).weights(WEIGHTS), dialect))
    assert Conversion(dialect, "cdec").weights(read_weights(path, dialect)) == pytest.approx(WEIGHTS)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("text", ["", "a b", "||| \\||| a|||b |||", "x=1 \u2028"])
def test_an_entry_survives_a_round_trip(dialect, text):
    entry = Entry(7, text, {"TM_0": -1.5, "TM_1": 2, "a=b": 1, "Lone_0": 3}, -4.25, ("0-0 1-1",))
    assert parse_entry(format_entry(entry, dialect)) == entry


def test_converted_nbest_lists(write):
    lines = [
        "0 ||| a b ||| LanguageModel=-1 WordPenalty=-0.8685889638 PhraseModel_0=-1 ||| -2",
        "0 ||| c ||| PassThrough=1 Glue=1 PhraseModel_1=-2 ||| -3",
    ]
    assert list(convert_nbest(read_nbest(write(nbest="\n".join(lines))), Conversion("cdec", "moses"))) == [
        "0 ||| a b ||| LM0= -2.302585 WordPenalty0= -4 TranslationModel0= -1 0 TranslationModel1= 1 ||| -2\n",
        "0 ||| c ||| UnknownWordPenalty0= -100 TranslationModel1= 2 TranslationModel0= 0 -2 ||| -3\n",
    ]


@pytest.mark.parametrize(
    "line", ["a", "x ||| a ||| ||| 0", "0 ||| a ||| 1 ||| 0", "0 ||| a ||| F= ||| 0", "0 ||| a ||| |||"]
)
def test_a_bad_entry_is_named_with_its_line(write, line):
    with pytest.raises(InputError, match="nbest:2: "):
        list(read_nbest(write(nbest=f"0 ||| a ||| F=1 ||| 1\n{line}\n")))
