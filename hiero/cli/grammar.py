"""hiero grammar pack | check | convert"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Encoding, Output, Threads


class Dialect(StrEnum):
    cdec = "cdec"
    moses = "moses"
    joshua = "joshua"


Grammar = Annotated[str, typer.Argument(help="A grammar, as text or packed.")]
DialectOption = Annotated[Dialect, typer.Option(case_sensitive=False, help="The format of a text grammar.")]
KeepEntities = Annotated[
    bool,
    typer.Option("--keep-entities", help="With Moses's dialect: the text is escaped too, so leave &amp; as it is."),
]

command = typer.Typer(help="Pack, check and convert grammars.")


@command.command()
def pack(
    grammar: Grammar,
    output: Annotated[Path, typer.Option("-o", "--output", help="The packed file.")],
    dialect: DialectOption = Dialect.cdec,
    keep_entities: KeepEntities = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Store a grammar in a form that loads at once."""
    from hiero.grammar import load_grammar, save_packed

    save_packed(load_grammar(grammar, dialect, encoding, keep_entities=keep_entities), output)


@command.command()
def check(grammar: Grammar, dialect: DialectOption = Dialect.cdec, encoding: Encoding = "utf-8") -> None:
    """Read every rule and, in a packed grammar, verify the checksums."""
    from hiero.grammar.files import check_grammar, load_grammar

    rules = load_grammar(grammar, dialect, encoding)
    check_grammar(rules)
    print(f"OK. Rules: {len(rules):,}. Labels: {len(rules.labels):,}. Features: {len(rules.feature_names):,}.")


@command.command()
def convert(
    grammar: Grammar,
    output: Output = None,
    dialect: Annotated[
        Dialect, typer.Option("--dialect", "--from", case_sensitive=False, help="The format to read.")
    ] = Dialect.cdec,
    to: Annotated[Dialect, typer.Option(case_sensitive=False, help="The format to write.")] = Dialect.cdec,
    unnamed: Annotated[
        str | None, typer.Option(metavar="NAME,...", help="The features to write by position, in this order.")
    ] = None,
    keep_entities: KeepEntities = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a grammar as text in any dialect. Each feature keeps its value, so the same weights apply."""
    from hiero.grammar import load_grammar, save_text

    rules = load_grammar(grammar, dialect, encoding, keep_entities=keep_entities)
    chosen = None if unnamed is None else [name for name in unnamed.split(",") if name]
    if names := save_text(rules, output, to, unnamed=chosen, keep_entities=keep_entities, threads=threads):
        print("The values without names are:", *names, file=sys.stderr)
