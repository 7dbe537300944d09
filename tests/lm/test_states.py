import random

import pytest

from hiero.lm import MAX_ORDER, LanguageModel, PhraseScorer, load_language_model, pack


def load(plain, folder):
    (folder / "model.arpa").write_text(plain.arpa())
    return load_language_model(folder / "model.arpa")


@pytest.mark.parametrize("pruned", [0, 0.5, 0.9])
@pytest.mark.parametrize("order", [1, 2, 3, 4, 5, 7, MAX_ORDER])
def test_every_bracketing_gives_the_sentence_score(order, pruned, random_model, bracketed, tmp_path):
    rng = random.Random(0)
    for seed in range(4):
        plain, sentences = random_model(seed, order, pruned)
        model = load(plain, tmp_path)
        scorer = PhraseScorer(model)
        for sentence in sentences:
            expected = pytest.approx(plain.score(sentence), abs=2e-4)
            assert model.score(sentence) == expected
            assert [bracketed(scorer, sentence, rng)[0] for _ in range(4)] == [expected] * 4


@pytest.mark.parametrize("pruned", [0, 0.5])
@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_the_state_of_a_phrase_does_not_depend_on_its_bracketing(order, pruned, random_model, bracketed, tmp_path):
    rng = random.Random(0)
    plain, sentences = random_model(5, order, pruned)
    scorer = PhraseScorer(load(plain, tmp_path))
    for phrase in (sentence[:length] for sentence in sentences for length in (2, 3, 4, 9)):
        scores, states = zip(*(bracketed(scorer, phrase, rng, marked=False) for _ in range(5)), strict=True)
        assert len(set(states)) == 1
        assert max(scores) - min(scores) < 1e-4


@pytest.mark.parametrize("pruned", [0, 0.1])
@pytest.mark.parametrize("order", [2, 3, 5])
def test_scores_equal_kenlm(order, pruned, random_model, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    for seed in range(6):
        plain, sentences = random_model(seed, order, pruned, keep_prefixes=True)
        ours, theirs = load(plain, tmp_path), kenlm.Model(str(tmp_path / "model.arpa"))
        for sentence in sentences:
            assert ours.score(sentence) == pytest.approx(theirs.score(" ".join(sentence)), abs=2e-4)


def test_states_keep_only_the_words_that_can_matter(estimate_text, bracketed):
    scorer, rng = PhraseScorer(pack(estimate_text("a b c d\nx y z\n", 5))), random.Random(0)

    def state(phrase):
        return bracketed(scorer, phrase.split(), rng, marked=False)[1]

    assert state("a b y c d") == state("a b z x c d")
    assert state("a b y c d") != state("a b y b c d")
    assert state("a b y c d") != state("a b c y c d")


def test_the_cache_never_changes_a_result(random_model, tmp_path):
    model, rng = load(random_model(0, 5)[0], tmp_path), random.Random(0)
    warm = PhraseScorer(model)
    states = [warm.word(word)[1] for word in model.words]
    for _ in range(300):
        a, b = rng.choice(states), rng.choice(states)
        assert warm.join(a, b) == warm.join(a, b) == PhraseScorer(model).join(a, b)
        states.append(warm.join(a, b)[1])


def test_a_lone_word_is_scored_by_how_often_it_occurs(estimate_text):
    # Kneser-Ney gives `francisco` a low unigram probability, as only one word precedes it.
    text = "".join(f"{number} san francisco\n" for number in range(50))
    model = pack(estimate_text(text + "a bay\nthe bay\nthis bay\n", 3))
    assert PhraseScorer(model).word("francisco")[0] > PhraseScorer(model).word("bay")[0] + 0.5


def test_a_saved_table_scores_the_same(random_model, tmp_path):
    plain, sentences = random_model(1, 4)
    model = load(plain, tmp_path)
    model.save(tmp_path / "model.lm")
    loaded = LanguageModel.load(tmp_path / "model.lm")
    loaded.preload()
    loaded.verify()
    assert (loaded.order, list(loaded.words)) == (4, list(model.words))
    assert list(map(loaded.score, sentences)) == list(map(model.score, sentences))
