"""The options of the commands that read grammars."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hiero.core.errors import HieroError
from hiero.text.files import read_lines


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
From = Annotated[Dialect, typer.Option("--dialect", "--from", case_sensitive=False, help="The dialect to read.")]
To = Annotated[Dialect, typer.Option(case_sensitive=False, help="The dialect to write.")]
Unnamed = Annotated[
    str | None, typer.Option(metavar="NAME,...", help="The features that the new grammar gives by position, in order.")
]


def listed_names(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def fitting_lines(text: str | None, encoding: str, *grammars: str) -> Iterator[str] | None:
    """The lines that the rules of these grammars must fit, if there is such a text."""
    if [text, *grammars].count("-") > 1:
        raise HieroError("Two inputs cannot both be standard input. Name a file for one of them.")
    return read_lines(text, encoding) if text else None
