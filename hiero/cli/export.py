"""`hiero export`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import ModelFolder, Threads
from hiero.cli.progress import progress_bar


def command(
    model: ModelFolder,
    output: Annotated[Path, typer.Option("-o", "--output", help="The new model's folder.")],
    top: Annotated[int | None, typer.Option(min=1, show_default="15", help="Rules for each source side.")] = None,
    rare: Annotated[bool, typer.Option("--rare", help="Keep all source sides that were seen only once.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier export.")] = False,
    threads: Threads = None,
) -> None:
    """Copy a model with a packed grammar in the place of its sentences, its memory and its corrections."""
    from hiero.model.exporting import DEFAULT_TOP, export

    with progress_bar("Writing rules") as progress:
        count = export(
            model, output, top=top or DEFAULT_TOP, rare=rare, force=force, threads=threads, progress=progress
        )
    print(f"{output} has {count:,} rules, and no memory or corrections.", file=sys.stderr)
    print("Its rules and language model still hold phrases of the training text.", file=sys.stderr)
