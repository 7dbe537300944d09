"""The decoder against a search that lists every translation of every span, on random small grammars."""

import itertools
import math
import random
from functools import cache

import numpy as np
import pytest

from hiero.decode import Decoder, NoTranslationError, standard_system
from hiero.decode.forced import force, reachable_parts
from hiero.decode.part_scorer import TooHardError
from hiero.grammar.lattice import Lattice

LABELS = ["X", "NP", "VP"]
WORD_PENALTY = -1 / math.log(10)


def random_rule(rng):
    label = rng.choice(LABELS)
    source = [[rng.choice(LABELS)] if rng.random() < 0.4 else rng.choice("abc") for _ in range(rng.randint(1, 3))]
    if len(source) == 1 and isinstance(source[0], list) and LABELS.index(source[0][0]) <= LABELS.index(label):
        source = [rng.choice("abc")]  # unary rules form no cycle
    gaps = sum(isinstance(symbol, list) for symbol in source)
    target = [*range(gaps), *rng.choices("pqrs", k=rng.randint(0, 2))]
    rng.shuffle(target)
    return label, source, target, {name: round(rng.uniform(-2, 1), 3) for name in rng.sample("FGH", 2)}


def written(rule):
    label, source, target, features = rule
    numbers = itertools.count(1)
    sides = (
        " ".join(f"[{symbol[0]},{next(numbers)}]" if isinstance(symbol, list) else symbol for symbol in source),
        " ".join(f"[{symbol + 1}]" if isinstance(symbol, int) else symbol for symbol in target),
    )
    return f"[{label}] ||| {sides[0]} ||| {sides[1]} ||| {' '.join(f'{k}={v}' for k, v in features.items())}\n"


def keep_best(table, words, score):
    table[words] = max(score, table.get(words, -math.inf))


def all_translations(rules, sentence, weights, models, max_span):
    """Every translation with its best score."""
    unknown = {word for word in sentence if all(rule[1] != [word] for rule in rules)}
    rules = rules + [("X", [word], [word], {"PassThrough": 1}) for word in unknown]

    def fillings(source, start, end):
        if not source:
            yield from [[]] * (start == end)
        elif isinstance(source[0], str):
            if start < end and sentence[start] == source[0]:
                yield from fillings(source[1:], start + 1, end)
        else:
            for middle in range(start + 1, end - len(source) + 2):
                for rest in fillings(source[1:], middle, end):
                    yield from ([filler, *rest] for filler in piece(source[0][0], start, middle).items())

    @cache
    def piece(label, start, end):
        table = {}
        for lhs, source, target, features in rules:
            for children in fillings(source, start, end) if lhs == label and end - start <= max_span else ():
                words = tuple(word for s in target for word in (children[s][0] if isinstance(s, int) else [s]))
                own = sum(weights[name] * value for name, value in features.items())
                keep_best(table, words, own + sum(score for _, score in children))
        return table

    glued = [{(): 0}]
    for end in range(1, len(sentence) + 1):
        glued.append({})
        for start, label in itertools.product(range(end), LABELS):
            for (left, a), (right, b) in itertools.product(glued[start].items(), piece(label, start, end).items()):
                keep_best(glued[end], left + right, a + b + weights["Glue"] * (start > 0))
    return {
        " ".join(words): score
        + weights["WordPenalty"] * WORD_PENALTY * len(words)
        + sum(weights[name] * model.score(words) for name, model in models.items())
        for words, score in glued[-1].items()
    }


class Problem:
    def __init__(self, seed, grammar_of, model_of):
        self.rng = rng = random.Random(seed)
        self.rules = [random_rule(rng) for _ in range(rng.randint(6, 16))]
        self.models = {
            name: model_of([" ".join(rng.choices("pqra", k=rng.randint(1, 6))) for _ in range(12)], rng.randint(1, 5))
            for name in ["LanguageModel", "LanguageModel2"][: rng.choice([0, 1, 1, 1, 2])]
        }
        self.weights = {name: rng.uniform(-1, 1) for name in [*"FGH", "Glue", "WordPenalty", "PassThrough", "Arc"]}
        self.weights |= {name: rng.uniform(0.2, 1) for name in self.models}
        self.max_span = rng.randint(2, 5)
        cut = rng.randint(1, len(self.rules) - 1)
        grammars = [grammar_of("".join(map(written, part))) for part in (self.rules[:cut], self.rules[cut:])]
        self.system = standard_system(
            grammars, list(self.models.values()), max_span=self.max_span, arc_features=["Arc"]
        )
        self.decoder = Decoder(self.system, weights=self.weights, pop_limit=0)

    def sentence(self):
        return self.rng.choices("aabbccd", k=self.rng.randint(0, 5))

    def expected(self, sentence):
        return all_translations(self.rules, sentence, self.weights, self.models, self.max_span)

    def check(self, decoder, source, expected, count=60):
        nbest = decoder.nbest(source, count)
        assert len(set(nbest.texts)) == len(nbest.texts)
        assert nbest.scores == pytest.approx(sorted(expected.values(), reverse=True)[:count], abs=1e-3)
        assert nbest.scores == pytest.approx([expected[text] for text in nbest.texts], abs=1e-3)
        weights = np.array([self.weights[name] for name in decoder.feature_names])
        assert nbest.features @ weights == pytest.approx(nbest.scores, abs=1e-3)
        assert decoder.translate(source).score == pytest.approx(nbest.scores[0], abs=1e-6)


@pytest.fixture(params=range(60))
def problem(request, grammar_of, model_of):
    return Problem(request.param, grammar_of, model_of)


def test_k_best_equals_exhaustive_search(problem):
    generous = Decoder(problem.system, weights=problem.weights, pop_limit=1_000_000)
    for _ in range(4):  # later sentences use rules that earlier ones cached
        sentence = problem.sentence()
        expected = problem.expected(sentence)
        problem.check(problem.decoder, sentence, expected)
        problem.check(generous, sentence, expected)


def test_pruned_search_always_answers_with_a_true_score(problem):
    sentence = problem.sentence()
    expected = problem.expected(sentence)
    for pop_limit in (1, 2, 10):
        best = Decoder(problem.system, weights=problem.weights, pop_limit=pop_limit).translate(sentence)
        assert best.score <= expected[best.text] + 1e-3
        assert best.score == pytest.approx(sum(problem.weights[k] * v for k, v in best.features.items()), abs=1e-3)


def test_a_lattice_gives_the_best_of_its_paths(problem):
    rng, size = problem.rng, min(problem.max_span, 4)  # the span limit counts a lattice's shortest path
    spans = [(i, i + 1) for i in range(size)] + [sorted(rng.sample(range(size + 1), 2)) for _ in range(3)]
    arcs = [(start, end, rng.choice("abcd"), {"Arc": rng.uniform(-1, 0)}) for start, end in spans]

    def paths(position):
        if position == size:
            return [[]]
        return [[arc, *rest] for arc in arcs if arc[0] == position for rest in paths(arc[1])]

    expected = {}
    for path in paths(0):
        for text, score in problem.expected([arc[2] for arc in path]).items():
            keep_best(expected, text, score + problem.weights["Arc"] * sum(arc[3]["Arc"] for arc in path))
    problem.check(problem.decoder, Lattice(arcs), expected)


def test_forced_decoding_finds_the_best_derivation_of_a_target(problem):
    sentence = problem.sentence()
    expected = problem.expected(sentence)
    for text in problem.rng.sample(sorted(expected), min(3, len(expected))):
        forced = force(problem.decoder, sentence, text.split())
        assert (forced.text, forced.score) == (text, pytest.approx(expected[text], abs=1e-3))
        assert list(forced.features) == problem.decoder.feature_names
        with pytest.raises(NoTranslationError):
            force(problem.decoder, sentence, [*text.split(), "z"])
        with pytest.raises(TooHardError):
            force(problem.decoder, sentence, text.split(), effort=0)


@pytest.mark.parametrize(("from_start", "to_end"), [(False, False), (True, False), (False, True)])
def test_the_reachable_parts_of_a_target_are_all_found(problem, from_start, to_end):
    sentence = problem.sentence()
    expected = problem.expected(sentence)
    target = " ".join(problem.rng.sample(sorted(expected), min(3, len(expected)))).split()
    starts, ends = ([0] if from_start else range(len(target) + 1)), range(len(target) * to_end, len(target) + 1)
    parts = {" ".join(target[start:end]) for start in starts for end in ends if start <= end}
    found = reachable_parts(problem.decoder, sentence, target, from_start, to_end)
    assert found == pytest.approx({text: expected[text] for text in parts & expected.keys()}, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_lists_from_an_ambiguous_forest_are_exact_at_the_default_pop_limit(grammar_of, model_of, seed):
    rng = random.Random(seed)
    rules = [
        ("X", [word], [text], {"F": round(rng.uniform(-3, 0), 3)}) for word in "abcde" for text in rng.sample("pqrs", 2)
    ]
    rules += [("X", [["X"], ["X"]], order, {"F": round(rng.uniform(-2, 0), 3)}) for order in ([0, 1], [1, 0])]
    model = model_of([" ".join(rng.choices("pqrs", k=5)) for _ in range(20)])
    weights = {"F": 1, "LanguageModel": 1, "Glue": -0.3, "WordPenalty": 0}
    expected = all_translations(rules, "abcde", weights, {"LanguageModel": model}, 15)
    nbest = Decoder([grammar_of("".join(map(written, rules)))], [model], weights).nbest([*"abcde"], 100)
    assert nbest.scores == pytest.approx(sorted(expected.values(), reverse=True)[:100], abs=1e-3)


def test_without_a_language_model_a_list_keeps_its_worst_translations(grammar_of):
    grammar = grammar_of("[X] ||| a ||| p ||| F=0\n[X] ||| b ||| q ||| F=0\n[X] ||| a b ||| r ||| F=-900\n")
    nbest = Decoder([grammar], weights={"F": 1}).nbest([*"ab", *"a" * 60], 9)
    assert nbest.scores.tolist() == [0, -900]
