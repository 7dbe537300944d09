"""The model's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hiero.model.folder import Settings
from hiero.model.stages.assembling import assemble
from hiero.model.stages.holding_out import load_split
from hiero.model.tuning import tune_model
from hiero.model.work import Job
from hiero.tune.options import TuningOptions


def tune_weights(job: Job, parts: Sequence[Path], split: Path, *, options: TuningOptions, seed: int) -> None:
    """`parts` make a model that has not seen the dev set."""
    model = assemble(parts, job.scratch)
    pairs = load_split(split).pairs
    weights = tune_model(
        model, pairs, options, job.report, seed=seed, workers=job.workers, memory=job.memory, progress=job.progress
    )
    replace(Settings.load(model), weights=weights).save(job.model)
