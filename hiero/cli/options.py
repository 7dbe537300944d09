"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Input = Annotated[str, typer.Argument(metavar="[INPUT]", help="A file, or - for standard input.")]
ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder from hiero train.")]
Output = Annotated[Path | None, typer.Option("-o", "--output", help="Write here instead of to standard output.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the text that is read. Output is always UTF-8.")]
Threads = Annotated[int | None, typer.Option(min=1, max=1024, show_default="all cores", help="Number of threads.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of every random choice.")]
PopLimit = Annotated[
    int | None, typer.Option(min=1, max=100_000, show_default="the model's", help="Search effort. Lower is faster.")
]
References = Annotated[
    list[str] | None,
    typer.Option("-r", "--ref", metavar="FILE", help="Another translation of the dev set. Repeatable."),
]
Tuner = Annotated[str, typer.Option(metavar="NAME", help="risk, mert, mira or pro.")]
Objective = Annotated[str, typer.Option(metavar="METRIC", help="What to tune for: bleu, chrf, ter or ribes.")]
Rounds = Annotated[int, typer.Option(min=1, help="The most times that tuning decodes the dev set.")]
Glossaries = Annotated[
    list[Path] | None,
    typer.Option("--glossary", metavar="FILE", help="Terms to use: TSV, CSV, xlsx or TBX. Of several, the last wins."),
]
Dictionary = Annotated[
    Path | None, typer.Option(help="Chinese or Japanese terms to keep whole, one a line, as from hiero unk list.")
]
UseMemory = Annotated[
    bool, typer.Option("--memory/--no-memory", help="Answer a sentence that is stored with its stored translation.")
]
MemoryLimit = Annotated[
    str | None, typer.Option(metavar="SIZE", show_default="3/4 of all", help="Such as 8G. The rest goes to disk.")
]
TempDir = Annotated[
    Path | None, typer.Option(exists=True, file_okay=False, help="For what does not fit, and for a cluster to share.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Use this Dask cluster, whose workers share our folders.")
]
