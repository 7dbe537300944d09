import numpy as np
import pytest

from hiero import HieroError, TuningOptions
from hiero.tune.length import AIM, LengthControl
from hiero.tune.options import OBJECTIVES, TUNERS
from hiero.tune.pool import Decoded, Pool
from hiero.tune.tuner import best_round, tune

START = {"LanguageModel": 1.0, "Errors": 0.5, "Length": -1.0}
ROLES = {"positive": ["LanguageModel"], "length": ["Length"]}


@pytest.mark.parametrize("tuner", TUNERS)
def test_tuning_gains_stops_and_returns_weights_that_were_decoded(tuner, toy_decoder):
    decoder, options = toy_decoder(), TuningOptions(tuner, rounds=30)
    rounds = tune(decoder, START, options, **ROLES, threads=1)
    best = best_round(rounds)
    assert best.bleu > rounds[0].bleu + 30
    assert len(rounds) < options.rounds
    assert best.weights["Errors"] < 0 < best.weights["LanguageModel"]
    assert tune(decoder, best.weights, TuningOptions(rounds=1))[0].bleu == best.bleu
    assert tune(decoder, START, options, **ROLES, threads=3) == rounds


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_every_objective_improves_at_the_right_length(objective, toy_decoder):
    decoder = toy_decoder(objective=objective)
    control = LengthControl(decoder, slice(None), "Length", 0.1)
    rounds = tune(decoder, START, TuningOptions(objective=objective), **ROLES, control=control)
    best = best_round(rounds)
    assert (best.score - rounds[0].score) * (-1 if objective == "ter" else 1) > 5
    assert best.length_ratio == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("controlled", [False, True])
def test_the_length_is_right_as_the_scorer_counts_it(controlled, toy_decoder):
    decoder, rows = toy_decoder(stretch=1.1), slice(None, None, 2)
    control = LengthControl(lambda weights: decoder(weights)[rows], rows, "Length", 0.1) if controlled else None
    assert best_round(tune(decoder, START, **ROLES, control=control)).length_ratio == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(("slope", "expected"), [(-0.05, -5), (-0.3, -2.5), (0, -2)])
def test_a_length_that_is_far_off_is_corrected_before_any_round(slope, expected):
    def decode(weights):
        return [Decoded(None, None, np.array([1000 * AIM * np.exp(slope * (weights["w"] + 2) - 0.15), 1000]))]

    assert LengthControl(decode, slice(None), "w", -0.1).corrected({"w": -2})["w"] == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize("slope", [-0.02, -0.05, -0.2])
def test_a_small_correction_does_not_trust_the_guessed_slope(slope):
    def decode(weights):
        return [Decoded(None, None, np.array([1000 * AIM * np.exp(slope * weights["w"] + 0.02), 1000]))]

    control = LengthControl(decode, slice(None), "w", -0.05)
    control.observe(decode({"w": 0}))
    assert control.corrected({"w": 0})["w"] == pytest.approx(-0.02 / slope, abs=0.01)


def test_the_pool_holds_each_candidate_once(toy_decoder):
    decoder = toy_decoder()
    first, second = decoder(START), decoder(START | {"Errors": 0})
    pool = Pool.of(first, Pool.of(second, Pool.of(first)))
    distinct = [len(np.unique(np.vstack((a.features, b.features)), axis=0)) for a, b in zip(first, second, strict=True)]
    assert pool.sizes.tolist() == distinct
    assert pool.totals(np.array([1, 0, -1])).tolist() == sum(item.statistics[0] for item in second).tolist()


def test_choices_that_cannot_work_are_refused():
    with pytest.raises(HieroError, match="Choose from risk, mert, mira, pro"):
        TuningOptions("adam")
    with pytest.raises(HieroError, match="MERT cannot tune 101 features"):
        tune(list, dict.fromkeys(map(str, range(101)), 1), TuningOptions("MERT"))
