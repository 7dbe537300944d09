"""Tuning a model's weights on a dev set."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from hiero.core.progress import Progress
from hiero.core.workers import Workers
from hiero.model.dev_decoder import DevDecoder
from hiero.model.dev_set import Pair
from hiero.model.report import Report
from hiero.tune.length import LengthControl
from hiero.tune.metrics import METRICS
from hiero.tune.options import TuningOptions
from hiero.tune.pool import Decoded
from hiero.tune.tuner import best_round, tune

_CACHE_BYTES = 64 << 20, 4 << 30  # the most is enough to extract the dev set's rules only once
_POSITIVE, _LENGTH = "LanguageModel", "WordPenalty"
_LENGTH_SLOPE = -0.05
_SAMPLED_CHARACTERS = 20_000  # of the references
_LIST_LENGTH = 100


def tune_model(
    model: Path,
    pairs: Sequence[Pair],
    options: TuningOptions,
    report: Report,
    *,
    seed: int,
    workers: Workers,
    memory: int,
    progress: Progress,
    tuned_before: bool = False,
) -> dict[str, float]:
    """The best weights. If the model's own were tuned before, they are the first round's, and so may stay."""
    spare = memory - sum(table.stat().st_size for table in model.glob("*.bin"))
    cache_bytes = min(max(spare // 2, _CACHE_BYTES[0]), _CACHE_BYTES[1])
    with workers.sharing(DevDecoder, model.resolve(), options.objective, cache_bytes) as run:
        [(start, dev)] = run(DevDecoder.outline, [pairs])

        def decode(chosen: list[Pair], count: int, progress: Progress, weights: dict[str, float]) -> list[Decoded]:
            decoded: list[Decoded] = []
            for lists in run(partial(DevDecoder.decode, weights=weights, count=count), workers.batches(chosen)):
                decoded += lists
                progress(len(decoded), len(chosen))
            return decoded

        rows = slice(None, None, max(sum(len(pair[1]) for pair in dev) // _SAMPLED_CHARACTERS, 1))
        control = LengthControl(partial(decode, dev[rows], 1, progress), rows, _LENGTH, _LENGTH_SLOPE)
        rounds = tune(
            partial(decode, dev, _LIST_LENGTH, progress),
            start if tuned_before else control.corrected(start),
            options,
            positive=[_POSITIVE] if start[_POSITIVE] > 0 else [],
            length=[_LENGTH],
            control=control,
            seed=seed,
            threads=workers.threads,
        )
    best = best_round(rounds)
    report.dev_sentences, report.dev_bleu, report.dev_length_ratio = len(dev), best.bleu, best.length_ratio
    report.objective, report.rounds = METRICS[options.objective].name, [tried.score for tried in rounds]
    report.weights_changed = tuned_before and best.weights != start
    return best.weights
