"""The options of the commands that read grammars."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Dialect(StrEnum):
    cdec = "cdec"
    moses = "moses"
    joshua = "joshua"


Grammar = Annotated[str, typer.Argument(help="A grammar, as text or packed, or a model's folder.")]
DialectOption = Annotated[Dialect, typer.Option(case_sensitive=False, help="The format of a text grammar.")]
KeepEntities = Annotated[
    bool,
    typer.Option("--keep-entities", help="With Moses's dialect: the text is escaped too, so leave &amp; as it is."),
]
Fitting = Annotated[
    str | None,
    typer.Option("--input", metavar="FILE", help="Only rules that fit this text: tokenised, or raw for a model."),
]
WeightsFile = Annotated[
    Path | None, typer.Option("--weights", help="Rank rules by these weights. A model has its own.")
]
Packed = Annotated[bool, typer.Option("--packed", help="Write a packed grammar to -o, instead of text.")]
