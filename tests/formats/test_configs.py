"""The expected values are worked out from each decoder's definitions; benchmarks/compatibility.py runs the decoders."""

import math

import pytest

from hiero.core.errors import InputError
from hiero.formats.config import read_config
from hiero.formats.engine import Engine
from hiero.formats.job import Job, Request
from hiero.formats.recipe import plain_recipe
from hiero.formats.weights import read_weights

LN_10 = math.log(10)

CDEC = {
    "grammar": "[X] ||| A ||| a ||| 1\n[X] ||| B ||| b ||| 2\n[X] ||| [X,1] 的 [X,2] ||| [2] of [1] ||| Swap=1\n",
    "weights": "PhraseModel_0 -1\nLanguageModel 1\nWordPenalty -1\nGlue -0.5\nPassThrough -10\nLanguageModel_OOV -2\n",
    "config": "formalism=scfg\ngrammar=grammar\nweights = weights\nadd_pass_through_rules=true\n"
    "feature_function=WordPenalty\nfeature_function=KLanguageModel lm.arpa\nscfg_max_span_limit=3 # words\n",
}
MOSES = {
    "table": "A [X] ||| a [X] ||| 0.5 1 ||| 0-0\nA [X] ||| b [X] ||| 0.01 1 ||| 0-0\n"
    "B [X] ||| b [X] ||| 0.25 1 ||| 0-0\n"
    "[X][X] 的 [X][X] [X] ||| [X][X] of [X][X] [X] ||| 1 0.5 ||| 0-2 2-0 ||| ||| swap 1\n",
    "glue": "<s> [X] ||| <s> [S] ||| 1 ||| 0-0\n[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1\n"
    "[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718281828 ||| 0-0 1-1\n",
    "config": "[search-algorithm]\n3\n[mapping]\n0 T 0\n1 T 1\n[max-chart-span]\n20\n1000\n[feature]\n"
    "UnknownWordPenalty\nWordPenalty\nPhrasePenalty\n"
    "PhraseDictionaryMemory name=TM num-features=2 path=table input-factor=0 output-factor=0\n"
    "PhraseDictionaryMemory name=Glue num-features=1 path=glue input-factor=0 output-factor=0\n"
    "KENLM name=LM0 path=lm.arpa order=2\n"
    "[weight]\nUnknownWordPenalty0= 1\nWordPenalty0= -1\nPhrasePenalty0= 0.1\n"
    "TM= 1 2\nTM_swap= 3\nGlue= -1\nLM0= 0.5\n[input-factors]\n0\n[inputtype]\n3\n",
}
JOSHUA = {
    "grammar": CDEC["grammar"],
    "config": "tm = thrax -owner pt -maxspan 12 -path grammar\nlm = kenlm 2 false false 100 lm.arpa\nmark_oovs=true\n"
    "feature-function = OOVPenalty\nfeature_function = WordPenalty\nfeature-function = PhrasePenalty\n"
    "lm_0 1\ntm_pt_0 1\ntm_glue_0 -1\nOOVPenalty 1\nWordPenalty -1\nPhrasePenalty 2\nSwap 0\n",
}


def edited(files, old="", new=""):
    assert old in files["config"]
    return files | {"config": files["config"].replace(old, new, 1)}


def test_cdec(write, entries):
    entry = entries(write(**CDEC), "A 的 B C")["b of a C"]
    assert entry.features == pytest.approx(
        {"PhraseModel_0": 3, "Swap": 1, "Glue": 1, "PassThrough": 1, "LanguageModel": -7}
        | {"LanguageModel_OOV": 1, "WordPenalty": -4 / LN_10}
    )
    assert entry.score == pytest.approx(-3 - 0.5 - 10 - 7 - 2 + 4 / LN_10)
    assert "A" in entries(write(**CDEC), "A")
    assert "b of a" not in entries(write(**edited(CDEC, "limit=3", "limit=2")), "A 的 B")


def test_cdec_penalties_count_glue_too(write, entries):
    added = "feature_function=ArityPenalty\nfeature_function=SourceWordPenalty\n"
    features = entries(write(**edited(CDEC, "", added)), "A 的 B A")["b of a a"].features
    assert [features[f"Arity_{gaps}"] for gaps in range(3)] == [3, 1, 2]
    assert features["SourceWordPenalty"] == pytest.approx(-4 / LN_10)


def test_cdec_extra_glue_applies_only_at_the_start(write, entries):
    write(more="[X] ||| [X,1] [X,2] ||| [2] [1] ||| Back=1\n")
    found = entries(write(**edited(CDEC, "add_pass_through_rules=true", "scfg_extra_glue_grammar=more")), "A A B")
    assert found.keys() == {"a a b", "b a a"}


def test_grammars_for_one_sentence(write, entries):
    own = write(own="[X] ||| C ||| c ||| Own=1\n")
    engine = Engine(read_config(write(**edited(CDEC, "", "k_best=1\n"))))
    job = Job(engine, Request(), str(own.parent / "input"))
    assert job.answer(0, '<seg grammar="own" id="5"> B C </seg> ||| b c').text.startswith("5 ||| b c ||| ")
    assert job.answer(1, "B C").text.startswith("1 ||| b C ||| ")
    assert "Own" in engine.weight_warnings()[0]
    for line in '<seg grammar="own"> B', '<seg delta="1"> B </seg>', "B ||| b":
        with pytest.raises(InputError, match="input:3: "):
            job.answer(2, line)


def test_moses(write, entries):
    entry = entries(write(**MOSES), "A 的 B C")["b of a C"]
    assert entry.features == pytest.approx(
        {"TM_0": math.log(0.125), "TM_1": math.log(0.5), "TM_swap": 1, "PhrasePenalty0": 8, "Glue": 2}
        | {"UnknownWordPenalty0": -100, "LM0": -7 * LN_10, "WordPenalty0": -6},
        abs=1e-4,
    )
    assert entry.score == pytest.approx(math.log(0.125 / 4) + 3 + 0.8 - 2 - 100 - 3.5 * LN_10 + 6, abs=1e-4)
    assert entries(write(**MOSES), "A").keys() == {"a", "b"}
    assert entries(write(**edited(MOSES, "path=table", "path=table table-limit=1")), "A").keys() == {"a"}


def test_moses_labels_for_unknown_words(write, entries):
    write(labels="NN 0.5\nX 0.25\n")
    entry = entries(write(**edited(MOSES, "", "[unknown-lhs]\nlabels\n")), "C")["C"]
    assert entry.features["UnknownWordPenalty0"] == pytest.approx(math.log(0.25))


@pytest.mark.parametrize(
    ("files", "added"),
    [
        (CDEC, "feature_function=ArityPenalty\nfeature_function=SourceWordPenalty\n"),
        (CDEC, "scfg_extra_glue_grammar=more\n"),
        (MOSES, "[unknown-lhs]\nlabels\n"),
        (MOSES, "[always-create-direct-transopt]\ntrue\n"),
    ],
)
def test_the_peers_agree(write, entries, peer_scores, files, added):
    write(more="[X] ||| [X,1] [X,2] ||| [2] [1] ||| Arity_0=1\n", labels="NN 0.5\nX 0.25\n")
    weights = CDEC["weights"] + "Arity_0 0.1\nArity_1 0.3\nArity_2 0.7\nSourceWordPenalty 2\n"
    config = write(**edited(files, "", added) | {"weights": weights}).parent / "config"
    ours = {text: entry.score for text, entry in entries(config, "A 的 B C", 100).items()}
    assert ours == pytest.approx(peer_scores("cdec" if files is CDEC else "moses", config, "A 的 B C"), abs=1e-3)


def test_joshua(write, entries):
    entry = entries(write(**JOSHUA), "A 的 B C")["b of a C_OOV"]
    assert entry.features == pytest.approx(
        {"tm_pt_0": -3, "Swap": 1, "PhrasePenalty": 3, "tm_glue_0": 2, "OOVPenalty": -100, "lm_0": -7}
        | {"WordPenalty": -6 / LN_10}
    )
    recipe = read_config(write(**edited(JOSHUA, "", "output-format = %c: %s\n")))
    assert Job(Engine(recipe), Request()).answer(0, "A").text == f"{-1 + 2 - 1 - 2 + 3 / LN_10:.3f}: a\n"


@pytest.mark.parametrize("glue", [[], ["glue"]])
@pytest.mark.parametrize(
    "weights",
    [
        "TranslationModel0= 1 2\nTranslationModel1= -1\nLM0= 0.5\nWordPenalty0= -1\n",
        "PhraseModel_0 1\nPhraseModel_1 2\nGlue -1\nLanguageModel 0.5\nWordPenalty -1\n",
    ],
)
def test_conventions_of_moses_without_a_configuration(write, entries, glue, weights):
    folder = write(**MOSES).parent
    grammars = [str(folder / name) for name in ("table", *glue)]
    recipe = plain_recipe(grammars, [str(folder / "lm.arpa")], read_weights(write(w=weights), "moses"), "moses")
    score = entries(recipe, "A 的 B C")["b of a C"].score
    assert score == pytest.approx(math.log(0.125 / 4) - 2 - 100 - 3.5 * LN_10 + 6, abs=1e-4)


@pytest.mark.parametrize("word", ["&amp;", "&"])
def test_entities_follow_the_language_model(write, entries, word):
    table = write(table="&amp; x [X] ||| &amp; [X] ||| 1\n")
    model = write(model=(table.parent / "lm.arpa").read_text().replace("\tof", f"\t{word}"))
    recipe = plain_recipe([str(table)], [str(model)], {"LM0": 1}, "moses")
    assert next(iter(entries(recipe, f"{word} x"))) == word


@pytest.mark.parametrize(
    ("files", "old", "new", "message"),
    [
        (CDEC, "", "feature_function=RuleShape\nweights2=w\n", r":1: .*RuleShape \(line 1\), weights2 \(line 2\)"),
        (CDEC, "=scfg", "=pb", ":1: not supported: formalism=pb"),
        (CDEC, "Model lm", "Model -x lm", ":6: not supported: KLanguageModel -x"),
        (CDEC, "rules=true", "rules=false", ":4: cdec turns"),
        (CDEC, "limit=3", "limit=three", ":7: 'three'"),
        (CDEC, "grammar=", "grammar ", ":2: "),
        (MOSES, "PhrasePenalty\n", "Distortion\n", ":12: not supported: the feature Distortion"),
        (MOSES, "input-factor=0", "input-factor=0,1", ":13: not supported: .* input-factor=0,1"),
        (MOSES, "", "[drop-unknown]\n", r":1: not supported: \[drop-unknown\]"),
        (MOSES, "]\n3", "]\n7", ":2: not supported: search-algorithm 7"),
        (MOSES, "1 T 1", "0 T 1", ":5: not supported: the mapping"),
        (MOSES, "TM= 1 2", "TM= 1 2 3", ":13: TM does not have 2 weights"),
        (MOSES, "TM= 1 2", "TM= 1", ":13: TM does not have 2 weights"),
        (MOSES, "LM0= 0.5", "LM0= x", ":23: 'x' is not a number"),
        (MOSES, "path=glue", "path=table", "table: its rules have 2 unnamed values, not 1"),
        (JOSHUA, "", "rescore-forest = true\n", ":1: not supported: rescore-forest"),
        (JOSHUA, "= PhrasePenalty", "= RuleShape", ":6: not supported: the feature RuleShape"),
        (JOSHUA, "kenlm 2", "kenlm 1", "as order 1 is not supported"),
    ],
)
def test_nothing_is_ignored(write, files, old, new, message):
    with pytest.raises(InputError, match=message):
        Engine(read_config(write(**edited(files, old, new))))


def test_options_without_effect_are_named(write):
    assert read_config(write(**edited(MOSES, "", "[stack]\n100\n"))).notes[0].endswith(": stack.")


def test_a_path_with_two_meanings_is_refused(write, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "grammar").write_text("")
    monkeypatch.chdir(tmp_path / "other")
    with pytest.raises(InputError, match="both here and in"):
        read_config(write(**CDEC))
