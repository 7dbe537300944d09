import math
import random
from collections import Counter

import numpy as np
import pytest

from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import read_tokenised
from hiero.corpus.vocabulary import SENTENCE_START, Vocabulary
from hiero.lm import MAX_ORDER, PhraseScorer, estimate, pack
from hiero.lm.counting import NgramIndex
from hiero.lm.kneser_ney import FALLBACK_DISCOUNTS, discounts


def random_text(seed, lines):
    rng = random.Random(seed)
    words = [f"w{rank}" for rank in range(60)]
    weights = [(rank + 1) ** -1.5 for rank in range(60)]
    return "".join(" ".join(rng.choices(words, weights, k=rng.randint(0, 12))) + "\n" for _ in range(lines))


def by_definition(text, order):
    """The function from an n-gram to its probability, after Chen and Goodman's formulas."""
    sentences = [("<s>", *line.split(), "</s>") for line in text.splitlines()]
    seen = Counter(s[i : i + n] for s in sentences for n in range(1, order + 1) for i in range(len(s) - n + 1))
    counts = Counter(ngram[1:] for ngram in seen if len(ngram) > 1)
    counts.update({ngram: count for ngram, count in seen.items() if len(ngram) == order or ngram[0] == "<s>"})
    del counts["<s>",]
    discount = {}
    for n in range(1, order + 1):
        t = Counter(count for ngram, count in counts.items() if len(ngram) == n)
        found = [k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[k + 1] / t[k] for k in (1, 2, 3) if t[1] * t[2] * t[3]]
        discount[n] = [0, *(found if found and min(found) > 0 else (0.5, 1, 1.5))]
    total, taken = Counter(), Counter()
    for ngram, count in counts.items():
        total[ngram[:-1]] += count
        taken[ngram[:-1]] += discount[len(ngram)][min(count, 3)]

    def probability(ngram):
        lower = probability(ngram[1:]) if len(ngram) > 1 else 1 / (len(set(text.split())) + 2)
        if not total[ngram[:-1]]:
            return lower
        kept = counts[ngram] - discount[len(ngram)][min(counts[ngram], 3)]
        return (kept + taken[ngram[:-1]] * lower) / total[ngram[:-1]]

    return probability


@pytest.mark.parametrize("lines", [3, 300])
@pytest.mark.parametrize("order", [1, 2, 3, 5, 10, MAX_ORDER])
def test_scores_follow_the_definition(order, lines, estimate_text):
    text = random_text(order, lines)
    model, probability = pack(estimate_text(text, order)), by_definition(text, order)
    for line in (text[:300] + " new " + random_text(99, 10)).splitlines():
        words = ("<s>", *line.split(), "</s>")
        expected = sum(math.log10(probability(words[max(0, i - order) : i])) for i in range(2, len(words) + 1))
        assert model.score(line.split()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("text", ["a\n", "a b c\n" * 100, "a " * 500 + "\n", "\n\na\n", random_text(0, 200)], ids=len)
def test_every_context_gives_a_distribution(text, estimate_text):
    model = pack(estimate_text(text, 4))
    scorer = PhraseScorer(model)
    state = scorer.word(SENTENCE_START)[1]
    for word in [*text.split()[:6], "new", "a"]:
        outcomes = [scorer.word(outcome) for outcome in model.words if outcome != SENTENCE_START]
        assert sum(10 ** (score + scorer.join(state, end)[0]) for score, end in outcomes) == pytest.approx(1, abs=1e-5)
        state = scorer.join(state, scorer.word(word)[1])[1]


@pytest.mark.parametrize("counts", [[], [1, 1, 2], [1, 2, 3, 3, 3, 3], [1, 2, 3, 4, 4, 4, 4]])
def test_counts_that_give_no_usable_discounts_get_the_fallback(counts):
    assert discounts(np.array(counts, np.int32)) == FALLBACK_DISCOUNTS


def test_words_that_do_not_occur_are_left_out():
    words = Vocabulary(["unused", "b", "a"])
    assert list(estimate(words.encode("a b\n"), words, 2).words)[3:] == ["b", "a"]


@pytest.mark.parametrize(("text", "order"), [("a\n", 0), ("a\n", MAX_ORDER + 1), ("", 3), ("\n\n", 3)])
def test_a_bad_order_or_no_text_is_refused(text, order, estimate_text):
    with pytest.raises(HieroError):
        estimate_text(text, order)


@pytest.mark.parametrize("row", [[-1], [2], [0, 1]])
def test_stray_ids_and_markers_are_refused(row):
    with pytest.raises(ValueError, match="sentences must"):
        estimate(Ragged.from_rows([row]), Vocabulary(["a", SENTENCE_START]))


@pytest.mark.parametrize("expected", [0, 10, 150_000, 2**62])
def test_the_index_numbers_pairs_in_order_of_appearance_whatever_the_guess(expected):
    prefixes, words = np.random.default_rng(0).integers(-1, 500, (2, 120_000), np.int32)
    index, rows = NgramIndex(expected), {}
    pairs = zip(prefixes.tolist(), words.tolist(), strict=True)
    assert index.add(prefixes, words).tolist() == [rows.setdefault(p, len(rows)) if p[0] >= 0 else -1 for p in pairs]
    assert list(zip(index.prefixes.tolist(), index.words.tolist(), strict=True)) == list(rows)


def test_counts_and_perplexity_are_those_of_lmplz(shared_data):
    folder, words = shared_data / "tokenised" / "ipc-zh-en", Vocabulary()
    model = pack(estimate(read_tokenised(folder / "train.tgt.xz", words), words, 5))
    test = read_tokenised(folder / "test.tgt", model.words, grow=False)
    assert model.counts == (23_937, 154_094, 277_848, 305_293, 285_925)
    perplexity = 10 ** (-model.score_sentences(test).sum() / (len(test.values) + len(test)))
    assert perplexity == pytest.approx(99.722, abs=0.001)
