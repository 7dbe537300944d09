"""The stack decoder against a search that tries every order of every segmentation, on random small tables."""

import itertools
import math
import random

import numpy as np
import pytest

from hiero.core.errors import HieroError
from hiero.decode import Decoder, NoTranslationError
from hiero.decode.forced import force
from hiero.grammar.features import ORIENTATIONS
from hiero.grammar.lattice import Lattice
from hiero.phrase import PhraseSearch


def written(source, target, features):
    values = " ".join(f"{name}={value}" for name, value in features.items())
    links = " ".join(f"0-{j}" for j in range(len(target)))
    return f"[X] ||| {' '.join(source)} ||| {' '.join(target)} ||| {values} ||| {links}\n"


def paths(arcs, start, end):
    if start == end:
        yield []
    for arc in arcs:
        if arc[0] == start and arc[1] <= end:
            yield from ([arc, *rest] for rest in paths(arcs, arc[1], end))


class Problem:
    def __init__(self, seed, grammar_of, model_of):
        self.rng = rng = random.Random(seed)
        self.rules = []
        for _ in range(rng.randint(4, 9)):
            names = ["F", *(ORIENTATIONS if rng.random() < 0.8 else ())]
            features = {name: round(rng.uniform(-2, 0), 2) for name in names}
            self.rules.append(
                (rng.choices("abc", k=rng.choice([1, 1, 2, 3])), rng.choices("pqr", k=rng.randint(0, 2)), features)
            )
        self.models = {
            name: model_of([" ".join(rng.choices("pqra", k=rng.randint(1, 6))) for _ in range(12)], rng.randint(1, 4))
            for name in ["LanguageModel", "LanguageModel2"][: rng.choice([0, 1, 1, 1, 2])]
        }
        names = ["F", "Glue", "WordPenalty", "PassThrough", "Arc", "Distortion", *ORIENTATIONS, *self.models]
        self.weights = {name: rng.uniform(-0.3, 1) * (rng.random() < 0.9) for name in names}
        self.limit = rng.choice([0, 1, 2, 3, 4, 64])
        cut = rng.randint(1, len(self.rules) - 1)
        parts = self.rules[:cut], self.rules[cut:]
        self.grammars = [grammar_of("".join(written(*rule) for rule in part)) for part in parts]

    def decoder(self, pop_limit=0):
        method, models = PhraseSearch(self.limit), list(self.models.values())
        return Decoder(self.grammars, models, self.weights, pop_limit=pop_limit, arc_features=["Arc"], method=method)

    def sentence(self, longest=5):
        return [(i, i + 1, self.rng.choice("aabbccd"), None) for i in range(self.rng.randint(0, longest))]

    def lattice(self):
        arcs = self.sentence(4)
        for start, end in itertools.combinations(range(len(arcs) + 1), 2):
            if self.rng.random() < 0.3:
                arcs.append((start, end, self.rng.choice("abcd"), {"Arc": self.rng.uniform(-1, 1)}))
        return arcs

    def options(self, arcs, start, end):
        for path in paths(arcs, start, end):
            words, cost = [arc[2] for arc in path], sum(arc[3]["Arc"] for arc in path if arc[3])
            found = [(target, features) for source, target, features in self.rules if source == words]
            for target, features in found or [(words, {"PassThrough": 1})] * (len(words) == 1):
                yield start, end, target, features | {"Arc": cost}

    def expected(self, arcs):
        """Every translation with its best score, by Moses's definitions."""
        final = max((arc[1] for arc in arcs), default=0)
        spans = list(itertools.combinations(range(final + 1), 2))
        options = [option for span in spans for option in self.options(arcs, *span)]
        distance = {(p, p): 0 for p in range(final + 1)}
        for start, end in spans:
            distance[start, end] = distance[end, start] = min(map(len, paths(arcs, start, end)))
        best = {}

        def extend(left, previous, words, score):
            if not left:
                score += sum(self.weights[name] * model.score(words) for name, model in self.models.items())
                score -= self.weights["WordPenalty"] * len(words) / math.log(10)
                best[" ".join(words)] = max(score, best.get(" ".join(words), -math.inf))
                return
            for option in options:
                start, end, target, features = option
                jump, cells = distance[previous[1], start], set(range(start, end))
                if not cells <= left or (start != min(left) and max(jump, distance[end, min(left)]) > self.limit):
                    continue
                way = "Monotone" if start == previous[1] else "Swapped" if end == previous[0] else "Discontinuous"
                values = {name: value for name, value in features.items() if name not in ORIENTATIONS}
                values |= {"Distortion": -jump, "Glue": len(left) < final}
                values["Previous" + way] = features.get("Previous" + way, 0)
                values["Next" + way] = previous[3].get("Next" + way, 0)
                added = sum(self.weights[name] * value for name, value in values.items())
                extend(left - cells, option, words + target, score + added)

        extend(set(range(final)), (None, 0, [], {}), [], 0)
        return best


@pytest.mark.parametrize("seed", range(60))
def test_lists_equal_exhaustive_search(seed, grammar_of, model_of):
    problem = Problem(seed, grammar_of, model_of)
    decoder = problem.decoder()
    for arcs in (problem.sentence(), problem.lattice(), problem.sentence(4)):
        expected, nbest = problem.expected(arcs), decoder.nbest(Lattice(arcs), 40)
        assert nbest.scores.tolist() == pytest.approx(sorted(expected.values(), reverse=True)[:40], abs=1e-3)
        assert nbest.scores.tolist() == pytest.approx([expected[text] for text in nbest.texts], abs=1e-3)
        assert nbest.features @ np.array([*decoder.weights.values()]) == pytest.approx(nbest.scores, abs=1e-3)
        assert decoder.translate(Lattice(arcs)).score == pytest.approx(nbest.scores[0])
        worst = min(expected, key=expected.get)
        assert force(decoder, Lattice(arcs), worst.split()).score == pytest.approx(expected[worst], abs=1e-3)
        narrow = problem.decoder(pop_limit=1).translate(Lattice(arcs))
        assert narrow.score <= expected[narrow.text] + 1e-3


@pytest.mark.parametrize("seed", range(6))
def test_long_inputs_are_covered_once_within_the_limit(seed, grammar_of, model_of):
    problem = Problem(seed, grammar_of, model_of)
    problem.weights["Distortion"], problem.limit = -1, (3, 64)[seed % 2]  # jumps as far as they may go
    decoder, words = problem.decoder(pop_limit=1 + 4 * seed), problem.rng.choices("abcd", k=300)
    best = decoder.translate(words)
    step, phrases = best.tree.children[0], []
    while len(step.children) == 2:
        assert all(step.start <= child.start and child.end <= step.end for child in step.children)
        step, phrase = step.children
        phrases.insert(0, phrase)
    phrases.insert(0, step.children[0])
    jumps = [abs(phrase.start - end) for phrase, end in zip(phrases, [0] + [p.end for p in phrases], strict=False)]
    assert sorted(i for phrase in phrases for i in range(phrase.start, phrase.end)) == list(range(len(words)))
    assert [word for phrase in phrases for word in phrase.target] == best.words
    assert best.links == sorted(zip([p.start for p in phrases for _ in p.target], itertools.count()))
    assert problem.limit - 2 <= max(jumps) <= problem.limit
    assert best.features["Distortion"] == -sum(jumps)
    assert sum(decoder.weights[name] * value for name, value in best.features.items()) == pytest.approx(best.score)


def test_rules_with_gaps_are_not_used(grammar_of):
    grammar = grammar_of("[X] ||| a ||| p ||| F=-1\n[X] ||| [X,1] b ||| q [1] ||| F=1\n")
    options = {"weights": {"F": 1}, "method": PhraseSearch()}
    assert Decoder([grammar], **options).translate(["a", "b"]).copied
    with pytest.raises(NoTranslationError):
        Decoder([grammar], pass_through="none", **options).translate(["a", "b"])


def test_limits(grammar_of):
    decoder = Decoder([grammar_of("[X] ||| a ||| p ||| F=-1\n")], pop_limit=1, method=PhraseSearch())
    with pytest.raises(HieroError, match="more than 10,000 words"):
        decoder.translate(["a"] * 10_001)
    assert decoder.translate(["a"] * 10_000).words == ["p"] * 10_000
    with pytest.raises(HieroError, match="0 to 64"):
        PhraseSearch(65)
