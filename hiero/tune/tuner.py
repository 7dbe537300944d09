"""The tuning loop: decode the dev set, add its n-best lists to a pool, find better weights on the pool, and repeat."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hiero.core.errors import HieroError
from hiero.core.mert import Floats
from hiero.tune.averaged_mert import MOST_FEATURES, averaged_mert
from hiero.tune.bleu import bleu
from hiero.tune.expected import minimum_risk
from hiero.tune.length import AIM, LengthControl, fit_length, length_ratio, objective_with_length, output_totals
from hiero.tune.metrics import METRICS, Metric
from hiero.tune.mira import batch_mira
from hiero.tune.options import TuningOptions
from hiero.tune.pool import Decoded, Pool, Problem
from hiero.tune.pro import pro

__all__ = ["Decoded", "Round", "best_round", "tune"]

OPTIMISERS = {"risk": minimum_risk, "mert": averaged_mert, "mira": batch_mira, "pro": pro}
_SMALLEST_GAIN = 0.1  # points of the objective
_PATIENCE = 2  # rounds without such a gain
_FEWEST_ROUNDS = 3  # before that, the pool is too thin to show that nothing more can be gained
_SETBACK = 0.5  # a round that loses this much shows that the pool misled
_REACH = 1.5  # how far one round may change the scores, in units of their spread


@dataclass(frozen=True)
class Round:
    weights: dict[str, float]
    bleu: float
    length_ratio: float
    score: float  # by the metric that is tuned for
    merit: float  # what tuning maximises: that score, less the cost of a wrong length


def best_round(rounds: Iterable[Round]) -> Round:
    return max(rounds, key=lambda tried: tried.merit)


def judged(weights: dict[str, float], decoded: Sequence[Decoded], metric: Metric) -> Round:
    totals = output_totals(decoded)
    scores = (float(measure(totals[None])[0]) for measure in (bleu, metric.value, objective_with_length(metric)))
    return Round(weights, next(scores), length_ratio(totals), *scores)


def improve(problem: Problem, tuner: str, length: Sequence[int], reach: float = _REACH) -> Floats:
    """One step. The pool holds only what scored well under earlier weights, so it says little of distant ones."""
    pool, start, positive = problem.pool, problem.start, problem.positive
    found, spread = OPTIMISERS[tuner](problem), pool.spread(start) or 1
    found[positive] = np.maximum(found[positive], start[positive] / 4)
    step = found * spread / (pool.spread(found) or spread) - start
    found = start + step * min(1, reach * spread / (pool.spread(step) or 1))
    for column in length:
        found = fit_length(pool, problem.objective, found, column, reach * spread / 4)
    # Scaling changes no translation, and keeps weights comparable from run to run.
    return found * (start[positive[0]] / found[positive[0]] if positive else 1)


def tune(
    decode: Callable[[dict[str, float]], Sequence[Decoded]],
    weights: Mapping[str, float],
    options: TuningOptions | None = None,
    *,
    positive: Collection[str] = (),
    length: Collection[str] = (),
    control: LengthControl | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> list[Round]:
    """Every round that was decoded, in order; `best_round` picks from them.

    `weights` are in the order of the features' columns, and the statistics are those of `METRICS[options.objective]`.
    The weights named in `positive` stay above 0. Those in `length` govern the output's length, and are set last.
    With a `control`, a step on the pool keeps the length as it is, and the control then corrects it.
    """
    options, names = options or TuningOptions(), list(weights)
    if options.tuner == "mert" and len(names) > MOST_FEATURES:
        raise HieroError(f"MERT cannot tune {len(names):,} features, only {MOST_FEATURES}. Choose another tuner.")
    metric, random, reach = METRICS[options.objective], np.random.default_rng(seed), _REACH
    prior = _vector(weights)
    current = dict(weights)
    rounds: list[Round] = []
    pool = None
    while True:
        decoded = decode(current)
        rounds.append(judged(current, decoded, metric))
        if len(rounds) == options.rounds or _has_stalled(rounds):
            return rounds
        pool, best = Pool.of(decoded, pool), best_round(rounds)
        if metric.sign * (best.score - rounds[-1].score) > _SETBACK and rounds[-1] is not best:
            current, reach = best.weights, reach / 2
        else:
            # The scorer cuts text differently: "light-emitting" may be three words to the decoder and one to sacreBLEU.
            inner = np.array([item.statistics[0] for item in decoded], np.float64).sum(axis=0)
            objective = objective_with_length(
                metric, length_ratio(inner) / (AIM if control else rounds[-1].length_ratio)
            )
        problem = Problem(pool, objective, _vector(current), prior, [*map(names.index, positive)], random, threads)
        found = improve(problem, options.tuner, [*map(names.index, length)], reach)
        length_cost = metric.sign * best.score - best.merit if control else 0
        promise = pool.value(objective, found) + length_cost - pool.value(objective, _vector(best.weights))
        if promise < _SMALLEST_GAIN and len(rounds) >= _FEWEST_ROUNDS:
            return rounds
        current = dict(zip(names, found.tolist(), strict=True))
        if control:
            control.observe(decoded)
            current = control.corrected(current)


def _vector(weights: Mapping[str, float]) -> Floats:
    return np.array(list(weights.values()), np.float64)


def _has_stalled(rounds: Sequence[Round]) -> bool:
    earlier = rounds[:-_PATIENCE]
    return bool(earlier) and best_round(rounds).merit < best_round(earlier).merit + _SMALLEST_GAIN
