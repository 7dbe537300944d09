"""The tuning loop: decode the dev set, add its n-best lists to a pool, find better weights by MERT, and repeat."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.mert import Candidates, Floats, Objective, optimise
from hiero.core.parallel import ordered_map
from hiero.core.ragged import offsets_of
from hiero.tune.bleu import LENGTH, REFERENCE_LENGTH, STATISTICS, bleu

MOST_ROUNDS = 10
_SMALLEST_GAIN = 0.1  # BLEU
_PATIENCE = 2  # rounds without such a gain
_SEARCHES = 8


class Decoded(NamedTuple):
    """One dev sentence in one round."""

    features: NDArray[np.floating]  # a row for each translation, best first
    statistics: NDArray[np.int32]  # of each translation, on the decoder's words
    output_statistics: NDArray[np.int32]  # of the best one, as the user will score it


@dataclass(frozen=True)
class Round:
    weights: dict[str, float]
    bleu: float
    length_ratio: float


class Pool:
    """All the distinct candidates that any round has found, as rows of features and statistics."""

    def __init__(self, sentences: int, features: int) -> None:
        self.width = features
        self.rows = [np.empty((0, features + STATISTICS), np.float32)] * sentences

    def add(self, decoded: Sequence[Decoded]) -> None:
        for sentence, item in enumerate(decoded):
            rows = np.vstack((self.rows[sentence], np.hstack((item.features, item.statistics))), dtype=np.float32)
            _, firsts = np.unique(rows.view(f"V{rows.strides[0]}"), return_index=True)
            self.rows[sentence] = rows[np.sort(firsts)]

    def candidates(self, sentences: Iterable[int]) -> Candidates:
        groups = [self.rows[sentence] for sentence in sentences]
        rows = np.concatenate(groups)
        return Candidates(rows[:, : self.width], rows[:, self.width :], offsets_of([len(group) for group in groups]))


def _length_ratio(totals: NDArray[np.float64]) -> float:
    return float(max(totals[LENGTH], 1) / max(totals[REFERENCE_LENGTH], 1))


def _output_totals(decoded: Sequence[Decoded]) -> Floats:
    return np.sum([item.output_statistics for item in decoded], axis=0, dtype=np.float64)


def _calibrated_bleu(decoded: Sequence[Decoded]) -> Objective:
    """BLEU on the decoder's words, with the brevity penalty that the finished output would get.

    The scorer cuts text differently: "light-emitting" may be three words to the decoder and one to sacreBLEU.
    """
    inner = np.sum([item.statistics[0] for item in decoded], axis=0)
    scale = np.ones(len(inner))
    scale[REFERENCE_LENGTH] = _length_ratio(inner) / _length_ratio(_output_totals(decoded))
    return lambda totals: bleu(totals * scale)


def _averaged_optimum(
    pool: Pool,
    objective: Objective,
    start: Floats,
    positive: list[int],
    random: np.random.Generator,
    threads: int | None,
) -> Floats:
    """The mean of MERT's results on random halves of the dev set.

    Any one search ends on a peak that is partly chance. The mean carries over to new text better, whatever the seed.
    """
    count = len(pool.rows)
    orders = [random.permutation(count) for _ in range(_SEARCHES // 2)]
    halves = [half for order in orders for half in (order[: (count + 1) // 2], order[count // 2 :])]

    def search(job: tuple[NDArray[np.int64], int]) -> Floats:
        candidates = pool.candidates(job[0])
        found = optimise(candidates, objective, start, restarts=0, positive=positive, seed=job[1], threads=1)
        return found * (candidates.scores(start).std() or 1) / (candidates.scores(found).std() or 1)

    return np.mean(
        list(ordered_map(search, zip(halves, random.integers(2**31, size=_SEARCHES), strict=True), threads)), axis=0
    )


def tune(
    decode: Callable[[dict[str, float]], Sequence[Decoded]],
    weights: Mapping[str, float],
    *,
    positive: Collection[str] = (),
    seed: int = 0,
    threads: int | None = None,
) -> list[Round]:
    """Every round that was decoded, in order; `best_round` picks from them. `weights` are in the features' order."""
    names, vector = list(weights), np.array(list(weights.values()), np.float64)
    positive_columns = [names.index(name) for name in positive]
    random = np.random.default_rng(seed)
    rounds: list[Round] = []
    pool = None
    while True:
        current = dict(zip(names, vector.tolist(), strict=True))
        decoded = decode(current)
        totals = _output_totals(decoded)
        rounds.append(Round(current, float(bleu(totals[None])[0]), _length_ratio(totals)))
        earlier = rounds[:-_PATIENCE]
        if len(rounds) == MOST_ROUNDS or (
            earlier and best_round(rounds).bleu < best_round(earlier).bleu + _SMALLEST_GAIN
        ):
            return rounds
        pool = pool or Pool(len(decoded), len(names))
        pool.add(decoded)
        objective = _calibrated_bleu(decoded)
        vector = _averaged_optimum(pool, objective, vector, positive_columns, random, threads)
        if positive_columns:  # scaling changes no translation, and keeps the weights easy to compare
            vector /= vector[positive_columns[0]]
        everything = pool.candidates(range(len(decoded)))
        reached = everything.value(objective, list(best_round(rounds).weights.values()))
        if everything.value(objective, vector) < reached + _SMALLEST_GAIN:
            return rounds


def best_round(rounds: Iterable[Round]) -> Round:
    return max(rounds, key=lambda tried: tried.bleu)
