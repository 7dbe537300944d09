"""The tuning loop: decode the dev set, add its n-best lists to a pool, find better weights by MERT, and repeat."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.mert import Candidates, Floats, Objective, move_along, optimise
from hiero.core.parallel import ordered_map
from hiero.core.ragged import offsets_of
from hiero.tune.bleu import LENGTH, REFERENCE_LENGTH, STATISTICS, bleu

MOST_ROUNDS = 10
_SMALLEST_GAIN = 0.1  # BLEU
_PATIENCE = 2  # rounds without such a gain
_SEARCHES = 8
_EXTRA_BREVITY_PENALTY = 0.3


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


def _objective(decoded: Sequence[Decoded]) -> Objective:
    """BLEU on the decoder's words, with the brevity penalty that the finished output would get.

    The scorer cuts text differently: "light-emitting" may be three words to the decoder and one to sacreBLEU.
    BLEU is almost level for output up to 3% too short, so a little more penalty keeps words from being dropped.
    """
    inner = np.sum([item.statistics[0] for item in decoded], axis=0)
    scale = np.ones(len(inner))
    scale[REFERENCE_LENGTH] = _length_ratio(inner) / _length_ratio(_output_totals(decoded))
    return lambda totals: bleu(totals * scale, 1 + _EXTRA_BREVITY_PENALTY)


def _trust(seen_gain: float, unseen_gain: float) -> float:
    """How far to follow the searches, given their mean gain on their own half and on the other half.

    Chance adds to the first what it takes from the second, and in the mean of the searches there is half as much of it.
    """
    real, chance = (seen_gain + unseen_gain) / 2, max(seen_gain - unseen_gain, 0) / 4
    return real / (real + chance) if real > 0 else 0.0


class _Optimiser:
    """MERT, steadied. Any one search ends on a peak that is partly chance, and does worse on new text than it seems.

    So this averages searches on random halves of the dev set, and follows them only as far as their gains are real.
    """

    def __init__(self, positive: list[int], length: list[int], seed: int, threads: int | None) -> None:
        self.positive, self.length, self.threads = positive, length, threads
        self.random = np.random.default_rng(seed)

    def _halves(self, count: int) -> Iterator[tuple[list[NDArray[np.int64]], int]]:
        for _ in range(_SEARCHES // 2):
            halves = np.array_split(self.random.permutation(count), 2) if count > 1 else [np.arange(1)] * 2
            for order in (halves, halves[::-1]):
                yield order, int(self.random.integers(2**31))

    def improve(self, pool: Pool, everything: Candidates, objective: Objective, start: Floats, restarts: int) -> Floats:
        def search(job: tuple[list[NDArray[np.int64]], int]) -> tuple[Floats, list[float]]:
            (seen, unseen), seed = map(pool.candidates, job[0]), job[1]
            found = optimise(seen, objective, start, restarts=restarts, positive=self.positive, seed=seed, threads=1)
            return found, [half.value(objective, found) - half.value(objective, start) for half in (seen, unseen)]

        optima, gains = zip(*ordered_map(search, self._halves(len(pool.rows)), self.threads), strict=True)
        points = np.array([start, *optima])
        points /= np.sqrt(np.abs((points @ everything.covariance() * points).sum(axis=1, keepdims=True))) + 1e-9
        mean = points[0] + _trust(*np.mean(gains, axis=0)) * (points[1:].mean(axis=0) - points[0])
        # Scaling changes no translation, and keeps weights comparable from run to run.
        mean /= mean[self.positive[0]] if self.positive else np.abs(mean).max() or 1
        return move_along(everything, objective, mean, np.eye(len(mean))[self.length])[0]


def tune(
    decode: Callable[[dict[str, float]], Sequence[Decoded]],
    weights: Mapping[str, float],
    *,
    positive: Collection[str] = (),
    length: Collection[str] = (),
    seed: int = 0,
    threads: int | None = None,
) -> list[Round]:
    """Every round that was decoded, in order; `best_round` picks from them.

    `weights` are in the order of the features' columns. Those named in `positive` stay above 0. Those in `length`
    govern the output's length, and are set last.
    """
    names, vector = list(weights), np.array(list(weights.values()), np.float64)
    optimiser = _Optimiser([*map(names.index, positive)], [*map(names.index, length)], seed, threads)
    rounds: list[Round] = []
    pool = None
    while True:
        current = dict(zip(names, vector.tolist(), strict=True))
        decoded = decode(current)
        totals = _output_totals(decoded)
        rounds.append(Round(current, float(bleu(totals[None])[0]), _length_ratio(totals)))
        if len(rounds) == MOST_ROUNDS or _has_stalled(rounds):
            return rounds
        pool = pool or Pool(len(decoded), len(names))
        pool.add(decoded)
        objective, everything = _objective(decoded), pool.candidates(range(len(decoded)))
        vector = optimiser.improve(pool, everything, objective, vector, restarts=int(len(rounds) == 1))
        reached = everything.value(objective, list(best_round(rounds).weights.values()))
        if everything.value(objective, vector) < reached + _SMALLEST_GAIN:
            return rounds


def _has_stalled(rounds: Sequence[Round]) -> bool:
    earlier = rounds[:-_PATIENCE]
    return bool(earlier) and best_round(rounds).bleu < best_round(earlier).bleu + _SMALLEST_GAIN


def best_round(rounds: Iterable[Round]) -> Round:
    return max(rounds, key=lambda tried: tried.bleu)
