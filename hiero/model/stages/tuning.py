"""The model's weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hiero.model.folder import Settings
from hiero.model.stages.assembling import assemble
from hiero.model.stages.holding_out import load_split
from hiero.model.system import Parts, make_decoder
from hiero.model.tuning import CACHE_BYTES, tune_decoder
from hiero.model.work import Job
from hiero.tune.options import TuningOptions

_LEAST_CACHE_BYTES = 64 << 20


def tune_weights(job: Job, parts: Sequence[Path], split: Path, *, options: TuningOptions, seed: int) -> None:
    """`parts` make a model that has not seen the dev set."""
    model = assemble(parts, job.scratch)
    loaded, settings = Parts.load(model), Settings.load(model)
    spare = job.memory - sum(table.stat().st_size for table in model.glob("*.bin"))
    decoder = make_decoder(loaded, settings, cache_bytes=min(max(spare // 2, _LEAST_CACHE_BYTES), CACHE_BYTES))
    pairs = load_split(split).pairs
    weights = tune_decoder(decoder, loaded.text, pairs, options, job.report, seed, job.threads, job.progress)
    replace(settings, weights=weights).save(job.model)
