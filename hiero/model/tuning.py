"""Tuning the weights of a model's decoder on a dev set."""

from collections.abc import Sequence

from hiero.core.progress import Progress, silent
from hiero.corpus.pipeline import TextPipeline
from hiero.decode import Decoder
from hiero.model.dev_set import DevSet, Pair
from hiero.model.report import Report
from hiero.tune.length import LengthControl
from hiero.tune.metrics import METRICS
from hiero.tune.options import TuningOptions
from hiero.tune.tuner import best_round, tune

CACHE_BYTES = 4 << 30  # enough to extract the dev set's rules only once
_POSITIVE, _LENGTH = "LanguageModel", "WordPenalty"
_LENGTH_SLOPE = -0.1
_SAMPLED_SENTENCES = 150


def tune_decoder(
    decoder: Decoder,
    text: TextPipeline,
    pairs: Sequence[Pair],
    options: TuningOptions,
    report: Report,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress = silent,
    *,
    tuned_before: bool = False,
) -> dict[str, float]:
    """The best weights. If the decoder's own were tuned before, they are the first round's, and so may be kept."""
    metric = METRICS[options.objective]
    dev = DevSet(pairs, text, metric)
    rows = slice(None, None, max(len(dev) // _SAMPLED_SENTENCES, 1))
    sample = dev.select(rows)
    control = LengthControl(
        lambda weights: sample.decode(decoder.with_weights(weights), threads, silent, 1), rows, _LENGTH, _LENGTH_SLOPE
    )
    rounds = tune(
        lambda weights: dev.decode(decoder.with_weights(weights), threads, progress),
        decoder.weights if tuned_before else control.corrected(decoder.weights),
        options,
        positive=[_POSITIVE] if decoder.weights[_POSITIVE] > 0 else [],
        length=[_LENGTH],
        control=control,
        seed=seed,
        threads=threads,
    )
    best = best_round(rounds)
    report.dev_sentences, report.dev_bleu, report.dev_length_ratio = len(dev), best.bleu, best.length_ratio
    report.objective, report.rounds = metric.name, [tried.score for tried in rounds]
    return best.weights
