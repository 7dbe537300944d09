"""Each model against a direct reading of its definition, summed over every alignment."""

import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from align.bitext import Bitext, Runner
from align.classes import induce_classes
from align.directed import LONGEST_PAIR, MOST_FERTILITIES, expect
from align.direction import POSITIONS_SHAPE, DirectedModel, distortion_shape
from align.jumps import BUCKETS, REACH
from align.schedule import parse_schedule
from align.table import PairTable
from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged

WORDS, CLASSES = 5, 3
EMPTY = WORDS  # the last source word
STAGES = ("1", "2", "hmm", "3", "4", "5")


def distributions(random, shape):
    values = random.random(shape) + 0.05
    return (values / values.sum(-1, keepdims=True)).astype(np.float32)


def random_model(stage, random):
    sources, targets = np.divmod(np.arange((WORDS + 1) * WORDS, dtype=np.int32), WORDS)
    counts = (100 * random.random(len(sources)) ** 3).astype(np.float32)
    classes = random.integers(1, CLASSES, (2, WORDS), np.int32)
    table = PairTable(sources, targets, counts, WORDS + 1, WORDS)
    model = DirectedModel(table, CLASSES, np.append(classes[0], np.int32(0)), classes[1])
    if stage == "2":
        return replace(model, positions=distributions(random, POSITIONS_SHAPE))
    if stage != "1":
        model = replace(model, jumps=distributions(random, (CLASSES, 1, BUCKETS)))
    if stage in "345":
        fertilities = distributions(random, (WORDS + 1, MOST_FERTILITIES))
        distortions = distributions(random, distortion_shape(int(stage), CLASSES))
        model = replace(model, fertilities=fertilities, distortions=distortions, distortion_model=int(stage))
    return model


class Definition:
    """P(target, alignment | source). `source[0]` is the empty word, and `chosen[j]` is target word j's position."""

    def __init__(self, stage, model):
        self.stage, self.model, self.tables = stage, model, model.tables(20)
        counts = np.zeros((WORDS + 1, WORDS))
        sources, targets, values = model.table.entries()
        counts[sources, targets] = values + self.tables.smoothing
        self.t = counts / counts.sum(1, keepdims=True)

    def __call__(self, source, target, chosen):
        lexical = math.prod(self.t[source[i], word] for i, word in zip(chosen, target, strict=True))
        if self.stage == "1":
            return lexical / len(source) ** len(target)
        if self.stage == "2":
            return lexical * math.prod(float(self.model.positions[len(source) - 2, j, i]) for j, i in enumerate(chosen))
        return lexical * (self.path(source, chosen) if self.stage == "hmm" else self.generation(source, target, chosen))

    def path(self, source, chosen):
        def jump(start, end):
            return float(self.model.jumps[self.model.source_classes[source[start]], 0, REACH + end - start])

        visited, null = [0, *(i for i in chosen if i)], self.tables.hmm_null_rate
        steps = (jump(a, b) / sum(jump(a, i) for i in range(1, len(source))) for a, b in pairwise(visited))
        nulls = chosen.count(0)
        return math.prod(steps) * jump(visited[-1], len(source)) * null**nulls * (1 - null) ** (len(chosen) - nulls)

    def generation(self, source, target, chosen):
        model, words, nulls, rate = self.model, len(target), chosen.count(0), self.tables.fertility_null_rate
        total = math.comb(words - nulls, nulls) * rate**nulls * (1 - rate) ** (words - 2 * nulls)
        vacant, centre, last_class = set(range(1, words + 1)), 0, 0
        for i in range(1, len(source)):
            places = [j for j, choice in enumerate(chosen, 1) if choice == i]
            total *= float(model.fertilities[source[i], len(places)])
            for k, j in enumerate(places):
                origin, word_class = places[k - 1] if k else centre, model.target_classes[target[j - 1]]
                if self.stage == "3":
                    total *= (k + 1) * float(model.distortions[words - 1, i - 1, j - 1])
                elif self.stage == "4":
                    total *= float(model.distortions[-1 if k else last_class, word_class, LONGEST_PAIR + j - origin])
                else:
                    row = model.distortions[-1 if k else 0, word_class]
                    weights = {
                        place: float(row[LONGEST_PAIR + sum((v <= place) - (v <= origin) for v in vacant)])
                        for place in vacant
                        if (not k or place > origin) and sum(v > place for v in vacant) >= len(places) - k - 1
                    }
                    total *= weights[j] / sum(weights.values())
                    vacant.remove(j)
            if places:
                centre, last_class = math.ceil(sum(places) / len(places)), model.source_classes[source[i]]
        return total


def as_bitext(sources, targets):
    return Bitext.checked(Ragged.from_rows(sources), Ragged.from_rows(targets), None, None)


def run_exactly(model, source, target):
    bitext, nothing = as_bitext([source], [target]), np.zeros(0, np.float32)
    found = expect(bitext, model, model.tables(20), 0, nothing, best=True, least=0, beam=0, margin=500)
    posteriors = np.zeros((len(target), len(source)))
    posteriors[found.soft.values["target"], found.soft.values["source"]] = found.soft.values["forward"]
    return found, posteriors


def posteriors_of(probabilities, shape):
    posteriors = np.zeros(shape)
    for chosen, probability in probabilities.items():
        posteriors[range(shape[0]), chosen] += probability
    return posteriors / sum(probabilities.values())


@pytest.mark.parametrize("stage", STAGES)
def test_probabilities_and_best_alignment_agree_with_enumeration(stage):
    random = np.random.default_rng(1)
    model = random_model(stage, random)
    definition = Definition(stage, model)
    for sources, targets in product((1, 2, 3), (1, 2, 3, 4)):
        source, target = [EMPTY, *random.permutation(WORDS)[:sources]], random.permutation(WORDS)[:targets]
        every = {chosen: definition(source, target, chosen) for chosen in product(range(sources + 1), repeat=targets)}
        found, posteriors = run_exactly(model, source, target)
        assert found.log_likelihoods[0] == pytest.approx(math.log(sum(every.values())), abs=1e-3)
        assert posteriors == pytest.approx(posteriors_of(every, posteriors.shape), abs=1e-3)
        assert tuple(found.chosen) == max(every, key=every.get)


@pytest.mark.parametrize("stage", "345")
@pytest.mark.parametrize(("sources", "targets"), [(4, 5), (6, 7), (7, 4)])
def test_climbing_ends_on_a_summit_and_counts_its_neighbours(stage, sources, targets):
    random = np.random.default_rng(sources)
    model = random_model(stage, random)
    source, target = [EMPTY, *random.integers(0, WORDS, sources)], random.integers(0, WORDS, targets)
    found, posteriors = run_exactly(model, source, target)
    top = tuple(found.chosen.tolist())
    moves = {(*top[:j], i, *top[j + 1 :]) for j in range(targets) for i in range(sources + 1)}
    swaps = {tuple(top[{a: b, b: a}.get(j, j)] for j in range(targets)) for a, b in product(range(targets), repeat=2)}
    definition = Definition(stage, model)
    near = {chosen: definition(source, target, chosen) for chosen in moves | swaps}
    assert near[top] == pytest.approx(max(near.values()), rel=1e-3)
    assert found.log_likelihoods[0] == pytest.approx(math.log(sum(near.values())), abs=1e-3)
    assert posteriors == pytest.approx(posteriors_of(near, posteriors.shape), abs=1e-3)


def test_model_5_is_not_deficient():
    """With one source word of fertility 1 and one of fertility 2, the three-word sentences share all the mass."""
    model = random_model("5", np.random.default_rng(2))
    fertilities = np.zeros_like(model.fertilities)
    fertilities[0, 1] = fertilities[1, 2] = 1
    model = replace(model, fertilities=fertilities, target_classes=np.ones(WORDS, np.int32))
    total = sum(
        math.exp(run_exactly(model, [EMPTY, 0, 1], target)[0].log_likelihoods[0])
        for target in product(range(WORDS), repeat=3)
    )
    assert total == pytest.approx((1 - model.tables(3).fertility_null_rate) ** 3, rel=1e-3)


def test_the_first_step_of_model_1_shares_each_word_evenly():
    bitext = as_bitext([[2, 0, 1], [2, 0]], [[0, 1], [0]])
    model = DirectedModel.start(bitext, np.array([1, 1, 0], np.int32), np.ones(2, np.int32), Runner(1))
    counts = {(source, target): count for source, target, count in zip(*model.table.entries(), strict=True)}
    expected = {(0, 0): 5 / 6, (2, 0): 5 / 6} | dict.fromkeys([(0, 1), (1, 0), (1, 1), (2, 1)], 1 / 3)
    assert counts == pytest.approx(expected)


def test_no_word_would_do_better_in_another_class():
    random = np.random.default_rng(0)
    rows = [[3 * random.integers(4) + k % random.integers(2, 4) for k in range(random.integers(9))] for _ in range(60)]

    def log_likelihood(classes):
        bigrams = Counter(pair for row in rows for pair in pairwise([-1, *classes[row], -1]))
        sizes = Counter(first for first, _ in bigrams.elements())
        return sum(count * math.log(count / sizes[first] / sizes[second]) for (first, second), count in bigrams.items())

    classes = induce_classes(Ragged.from_rows(rows), 12, 4, sweeps=20)
    rivals = [np.where(np.arange(12) == word, other, classes) for word in range(12) for other in range(4)]
    assert log_likelihood(classes) == pytest.approx(max(map(log_likelihood, rivals)))


def test_schedules():
    assert parse_schedule("1:2,hmm:1,4:1") == parse_schedule("1^2 H^1 3^0 4^1") == ["1", "1", "hmm", "4"]
    for bad in "", "hmm:5", "1:5,4:3,3:3", "1:5,6:1", "1:many":
        with pytest.raises(HieroError, match="schedule"):
            parse_schedule(bad)
