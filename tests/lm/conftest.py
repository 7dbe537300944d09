import random
from dataclasses import dataclass

import pytest

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START, Vocabulary
from hiero.lm import estimate


@dataclass
class PlainModel:
    """A backoff model as a dictionary from n-grams to (probability, backoff), scored by the definition."""

    order: int
    ngrams: dict

    def word_score(self, context, word):
        if (*context, word) in self.ngrams:
            return self.ngrams[*context, word][0]
        return self.ngrams.get(context, (0, 0))[1] + self.word_score(context[1:], word) if context else -100

    def score(self, sentence):
        words = ("<s>", *(word if (word,) in self.ngrams else "<unk>" for word in sentence), "</s>")
        return sum(self.word_score(words[max(0, i + 1 - self.order) : i], words[i]) for i in range(1, len(words)))

    def arpa(self):
        sections = [[ngram for ngram in self.ngrams if len(ngram) == n] for n in range(1, self.order + 1)]
        lines = ["\\data\\", *(f"ngram {n}={len(section)}" for n, section in enumerate(sections, 1))]
        for n, section in enumerate(sections, 1):
            lines += ["", f"\\{n}-grams:"]
            for ngram in section:
                probability, backoff = self.ngrams[ngram]
                lines.append(f"{probability}\t{' '.join(ngram)}" + (f"\t{backoff}" if backoff else ""))
        return "\n".join([*lines, "", "\\end\\", ""])


@pytest.fixture(scope="session")
def random_model():
    """Make a model of random scores, with a share of its n-grams pruned, and sentences that meet them."""

    def make(seed, order, pruned=0.0, keep_prefixes=False):
        rng = random.Random(seed)
        vocabulary = ["a", "b", "c", "d", "<unk>"][: rng.randint(2, 5)]
        sentences = [rng.choices(vocabulary, k=rng.randint(0, order + 4)) for _ in range(12)]
        ngrams = {}
        for n in range(1, order + 1):
            for words in (("<s>", *sentence, "</s>") for sentence in sentences):
                for ngram in (words[i : i + n] for i in range(len(words) - n + 1)):
                    if n == 1 or (rng.random() >= pruned and (ngram[:-1] in ngrams or not keep_prefixes)):
                        backoff = round(-rng.random(), 3) if n < order and rng.random() < 0.7 else 0
                        ngrams[ngram] = round(-3 * rng.random(), 3), backoff
        sentences = [[word.replace("<unk>", "new") for word in sentence] for sentence in sentences]
        spliced = [rng.choice(sentences)[: rng.randint(0, 9)] + rng.choice(sentences)[1:] for _ in range(12)]
        return PlainModel(order, ngrams), [*sentences, *spliced, ["a", "new", "b"]]

    return make


@pytest.fixture(scope="session")
def estimate_text():
    def run(text, order):
        words = Vocabulary()
        return estimate(words.encode(text), words, order)

    return run


@pytest.fixture(scope="session")
def bracketed():
    """Score a sentence by joining its words in a random order."""

    def build(scorer, words, rng):
        if len(words) < 2:
            return scorer.word(words[0]) if words else (0, (0, 0))
        cut = rng.randint(0, len(words) - 1)
        (first, a), (second, b) = build(scorer, words[:cut], rng), build(scorer, words[cut:], rng)
        correction, both = scorer.join(a, b)
        return first + second + correction, both

    return lambda scorer, words, rng, marked=True: build(
        scorer, [SENTENCE_START, *words, SENTENCE_END] if marked else words, rng
    )
