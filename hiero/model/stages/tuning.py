"""The model's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hiero.model.dev_set import thinned
from hiero.model.folder import Settings
from hiero.model.stages.assembling import assemble
from hiero.model.stages.holding_out import load_split
from hiero.model.tuning import tune_model
from hiero.model.work import Job
from hiero.tune.options import TuningOptions


def tune_weights(job: Job, parts: Sequence[Path], split: Path, *, options: TuningOptions, size: int, seed: int) -> None:
    """`parts` make a model that has not seen the dev set. About `size` bytes of its references are tuned on."""
    model = assemble(parts, job.scratch)
    pairs = thinned(load_split(split).pairs, size)
    weights = tune_model(
        model, pairs, options, job.report, seed=seed, workers=job.workers, memory=job.memory, progress=job.progress
    )
    replace(Settings.load(model), weights=weights).save(job.model)
