import random

import pytest

from hiero.core.errors import HieroError
from hiero.core.parallel import ordered_map
from hiero.decode import Decoder, NoTranslationError, PythonFeature
from hiero.decode.builtin_rules import GlueRules, PassThroughRules
from hiero.decode.decoder import MAX_INPUT_WORDS
from hiero.decode.mbr import consensus
from hiero.grammar.lattice import Lattice
from hiero.grammar.source import RuleSource

GRAMMAR = """\
[X] ||| [X,1] 的 [X,2] ||| [X,2] of the [X,1] ||| Cost=0.5 ||| 1-1
[X] ||| [X,1] 的 [X,2] ||| [X,1] [X,2] ||| Cost=2
[X] ||| 泵 ||| pump ||| Cost=0.25 ||| 0-0
[X] ||| 出口 ||| outlet ||| Cost=0.25 ||| 0-0
[X] ||| 出口 ||| exit ||| Cost=0.375 ||| 0-0
"""
WEIGHTS = {"Cost": -1, "Glue": -1, "PassThrough": -5, "LanguageModel": 1}


@pytest.fixture
def decoder(grammar_of):
    return Decoder([grammar_of(GRAMMAR)], weights=WEIGHTS)


def test_links_copies_and_features(decoder):
    best = decoder.translate(["泵", "的", "V7"])
    assert best.words == ["V7", "of", "the", "pump"]
    assert best.links == [(0, 3), (1, 1), (2, 0)]
    assert best.copied == {0: 2}
    assert best.features == pytest.approx({"Cost": 0.75, "PassThrough": 1, "Glue": 0, "WordPenalty": -1.737178})
    assert best.score == -5.75


def test_the_tree_lists_children_in_source_order(decoder):
    step = decoder.translate(["泵", "的", "出口"]).tree.children[0].children[0]
    assert (step.label, step.start, step.end) == ("X", 0, 3)
    assert (step.source, step.target) == ([0, "的", 1], [1, "of", "the", 0])
    assert [(child.start, child.target) for child in step.children] == [(0, ["pump"]), (2, ["outlet"])]
    assert step.features["Cost"] == 0.5


def test_words_that_look_like_syntax_are_words(grammar_of, model_of):
    words = ["<s>", "[X,1]", "|||", "</s>", "<unk>", "[0001]"]
    model = model_of(["pump <s> pump", "</s> pump"])
    best = Decoder([grammar_of(GRAMMAR)], [model], WEIGHTS).translate(words)
    assert best.words == words
    assert best.features["LanguageModel"] == pytest.approx(model.score(words), abs=1e-4)


def test_an_empty_sentence(decoder):
    assert decoder.translate([]).words == []


def test_new_weights_leave_the_old_decoder_alone(decoder):
    assert decoder.translate(["出口"]).text == "outlet"
    assert decoder.with_weights({"Cost": 1}).translate(["出口"]).text == "exit"
    assert decoder.translate(["出口"]).text == "outlet"


def test_pass_through_and_rule_limit_options(grammar_of):
    def texts(**options):
        return Decoder([grammar_of(GRAMMAR)], weights=WEIGHTS, **options).nbest(["出口"], 9).texts

    assert texts() == ["outlet", "exit"]
    assert texts(pass_through="all") == ["outlet", "exit", "出口"]
    assert texts(rule_limit=1) == ["outlet"]
    with pytest.raises(NoTranslationError):
        Decoder([grammar_of(GRAMMAR)], pass_through="none").translate(["阀"])


def test_a_goal_label_turns_glue_off(grammar_of):
    grammar = grammar_of("[S] ||| [N,1] [V,2] ||| [2] [1] ||| C=1\n[N] ||| n ||| N ||| C=1\n[V] ||| v ||| V ||| C=1\n")
    decoder = Decoder([grammar], goal="S")
    assert decoder.nbest(["n", "v"], 9).texts == ["V N"]
    with pytest.raises(NoTranslationError):
        decoder.translate(["v", "n"])


def test_unary_cycles_end_and_every_label_is_still_built(grammar_of):
    pairs = ["BA", "AB", "DA", "CB", "BC", "AA"]
    rules = "[A] ||| w ||| a ||| C=1\n" + "".join(f"[{a}] ||| [{b},1] ||| [1] {a} ||| C=1\n" for a, b in pairs)
    for goal, text in {"A": "a", "B": "a B", "C": "a B C", "D": "a D"}.items():
        assert Decoder([grammar_of(rules)], weights={"C": 1}, goal=goal).translate(["w"]).text == text


def test_a_very_long_line_is_translated_whole(decoder):
    best = decoder.nbest(["泵", "的", "出口", "V7"] * 8000, 2).best
    assert best.words.count("V7") == best.words.count("pump") == 8000
    with pytest.raises(HieroError, match="100,000"):
        decoder.translate(["泵"] * (MAX_INPUT_WORDS + 1))


def test_output_depends_on_neither_threads_nor_earlier_sentences(grammar_of, model_of):
    rng = random.Random(1)
    model = model_of([" ".join(rng.choices(["pump", "of", "the", "outlet", "exit"], k=8)) for _ in range(40)])
    sentences = [rng.choices(["泵", "的", "出口"], k=rng.randint(1, 25)) for _ in range(60)]
    grammar = grammar_of(GRAMMAR)

    def answer(decoder, sentence):
        nbest = decoder.nbest(sentence, 5)
        return nbest.texts, nbest.scores.tolist()

    shared = Decoder([grammar], [model], WEIGHTS, pop_limit=10)
    alone = [answer(Decoder([grammar], [model], WEIGHTS, pop_limit=10), sentence) for sentence in sentences]
    assert list(ordered_map(lambda sentence: answer(shared, sentence), sentences, threads=4)) == alone


def test_a_feature_written_in_python(grammar_of):
    class Repeats(PythonFeature):
        name = "Repeats"

        def word(self, text):
            if text == "boom":
                raise KeyError(text)
            return (text, text), 0

        def join(self, first, second):
            return (first[0], second[1]), first[1] == second[0]

    decoder = Decoder([grammar_of(GRAMMAR)], [Repeats()], WEIGHTS | {"Repeats": -1})
    assert decoder.translate(["出口"] * 3).text == "outlet exit outlet"
    with pytest.raises(KeyError):
        decoder.translate(["boom"])
    assert decoder.translate(["泵", "泵"]).features["Repeats"] == 1


def test_consensus_prefers_the_text_that_others_agree_with():
    texts = ["x y z w", "a b c d e", "a b c d f", "a b c d e g"]
    assert consensus(texts, [0, -0.1, -0.1, -0.1]) == 1
    assert consensus(texts, [0, -9, -9, -9]) == 0
    assert consensus([""], [0]) == 0


@pytest.mark.parametrize("word", ["", "two words", " <s>", "line\n"])
def test_a_word_cannot_hold_white_space(decoder, word):
    with pytest.raises(ValueError, match="white space"):
        decoder.translate([word])


def test_needed_pass_through_copies_as_few_words_as_it_can(grammar_of):
    rules = "[X] ||| a b ||| AB ||| Cost=5.1\n[X] ||| b c ||| BC ||| Cost=7.1\n"
    nbest = Decoder([grammar_of(rules)], weights={"Cost": -1}, pass_through="needed").nbest(["a", "b", "c", "z"], 9)
    assert nbest.texts == ["AB c z", "a BC z"]
    assert nbest.scores == pytest.approx([-5.1, -7.1], abs=1e-6)
    assert (nbest.best.score, nbest.best.copied, len(nbest.features)) == (nbest.scores[0], {1: 2, 2: 3}, 2)


@pytest.mark.parametrize(
    "options",
    [
        {"pop_limit": float("nan")},
        {"max_span": -1},
        {"rule_limit": -1},
        {"pass_through": "some"},
        {"weights": {"Cost": 1e39}},
    ],
)
def test_senseless_options_are_refused(grammar_of, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        Decoder([grammar_of(GRAMMAR)], **options)


def test_objects_that_would_mislead_native_code_are_refused(decoder):
    class Source(RuleSource):
        def match(self, lattice):
            return None

    class Lasting(PythonFeature):
        name, lasting_states, word, join = "Lasting", True, None, None

    for source in Source(), None:
        with pytest.raises(TypeError, match="rule source"):
            Decoder([source])
    for kind in GlueRules, PassThroughRules:
        with pytest.raises(TypeError):
            kind.__new__(kind)
    with pytest.raises(ValueError, match="cannot last"):
        Decoder([], [Lasting()]).translate(["泵"])
    lattice = Lattice.from_words(["泵"])
    lattice.arc_features.extend([{"Cost": 1}] * 9)
    with pytest.raises(ValueError, match="was changed"):
        decoder.translate(lattice)
