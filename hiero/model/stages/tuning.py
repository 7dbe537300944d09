"""The model's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hiero.model.dev_set import DevSet
from hiero.model.folder import Settings
from hiero.model.stages.assembling import assemble
from hiero.model.stages.holding_out import load_split
from hiero.model.system import Parts, make_decoder
from hiero.model.work import Job
from hiero.tune.tuner import best_round, tune

_CACHE_BYTES = 4 << 30  # enough to extract the dev set's rules only once


def tune_weights(job: Job, parts: Sequence[Path], split: Path, *, seed: int) -> None:
    """`parts` make a model that has not seen the dev set."""
    model = assemble(parts, job.scratch)
    loaded, settings = Parts.load(model), Settings.load(model)
    decoder = make_decoder(loaded, settings, cache_bytes=min(_CACHE_BYTES, job.memory // 3))
    examples = DevSet(load_split(split).pairs, loaded.text)
    rounds = tune(
        lambda weights: examples.decode(decoder.with_weights(weights), job.threads, job.progress),
        decoder.weights,
        positive=["LanguageModel"],
        length=["WordPenalty"],
        seed=seed,
        threads=job.threads,
    )
    best = best_round(rounds)
    job.report.dev_sentences, job.report.rounds = len(examples), [tried.bleu for tried in rounds]
    job.report.dev_bleu, job.report.dev_length_ratio = best.bleu, best.length_ratio
    replace(settings, weights=best.weights).save(job.model)
