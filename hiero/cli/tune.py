"""`hiero tune`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import (
    Encoding,
    ModelFolder,
    Objective,
    References,
    Rounds,
    Scheduler,
    Seed,
    Threads,
    Tuner,
)
from hiero.cli.progress import stage_progress
from hiero.tune.options import TuningOptions

SEVERAL_VALUES = ("--dev",)


def command(
    model: ModelFolder,
    dev: Annotated[
        list[str],
        typer.Option(metavar="FILE...", help="Pairs that the model has not seen, in any form that train reads."),
    ],
    references: References = None,
    tuner: Tuner = TuningOptions.tuner,
    objective: Objective = TuningOptions.objective,
    rounds: Rounds = TuningOptions.rounds,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="COPY", help="Write a tuned copy, and leave MODEL as it is."),
    ] = None,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = None,
    memory: Annotated[
        str | None, typer.Option(metavar="SIZE", show_default="3/4 of all", help="Such as 8G. It sizes the rule cache.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Tune a model's weights again, on other text or for another metric."""
    from hiero.model.folder import PREVIOUS_SETTINGS
    from hiero.model.retuning import KNOWN_PAIRS, retune

    report = retune(
        model,
        dev,
        references=references or (),
        tuning=TuningOptions(tuner, objective, rounds),
        output=output,
        encoding=encoding,
        seed=seed,
        threads=threads,
        memory=memory,
        scheduler=scheduler,
        progress=stage_progress,
    )
    if report.notes[KNOWN_PAIRS]:
        print(f"{report.notes[KNOWN_PAIRS]:,} {KNOWN_PAIRS}.", file=sys.stderr)
    changed = f"{output or model} has the new weights. Its old settings are in {PREVIOUS_SETTINGS} there."
    print(report.tuning, file=sys.stderr)
    print(changed if report.weights_changed else "No other weights did better, so they stay.", file=sys.stderr)
