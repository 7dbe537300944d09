"""hiero grammar pack | convert | filter | prune, which write a grammar, and the group that they belong to."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli import grammar_reports
from hiero.cli.grammar_options import (
    Dialect,
    DialectOption,
    Fitting,
    From,
    Grammar,
    KeepEntities,
    Packed,
    To,
    Unnamed,
    WeightsFile,
    fitting_lines,
    listed_names,
)
from hiero.cli.options import Encoding, Input, Output, Threads
from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError
from hiero.text.files import refuse_overwriting

if TYPE_CHECKING:
    from hiero.grammar.reports import Rules
    from hiero.model.rules import GrammarRules

command = typer.Typer(help="Look into, cut down and convert grammars and the rules of models.")
for _report in (grammar_reports.stats, grammar_reports.lookup, grammar_reports.diff, grammar_reports.check):
    command.command()(_report)


def _write(
    rules: "Rules",
    output: Path | None,
    dialect: str | None,
    keep_entities: bool,
    threads: int | None,
    unnamed: Sequence[str] | None = None,
) -> None:
    """Without a dialect, the grammar is packed."""
    from hiero.grammar.features import PROBABILITIES, feature_numbers
    from hiero.grammar.files import positional_features, write_packed, write_text
    from hiero.grammar.writer import GrammarWriter

    streams, symbols = rules
    if dialect is None:
        if output is None:
            raise HieroError("A packed grammar needs a file. Give -o.")
        written = write_packed(streams, symbols, output)
    else:
        if unnamed is None:
            usual = [name for name in PROBABILITIES if name in symbols.features and dialect == Dialect.moses]
            unnamed = positional_features(symbols) or usual
        feature_numbers(unnamed, tuple(symbols.features))
        writer = GrammarWriter(symbols, dialect, unnamed, keep_entities=keep_entities)
        written = write_text(streams, writer, output, threads)
        if unnamed != positional_features(symbols):
            _tell_unnamed(unnamed)
    print(f"Rules written: {written:,}", file=sys.stderr)


def _tell_unnamed(names: Sequence[str]) -> None:
    if names:
        print("The values without names are:", *names, file=sys.stderr)


@command.command()
def pack(
    grammar: Grammar,
    output: Annotated[Path, typer.Option("-o", "--output", help="The packed file.")],
    dialect: DialectOption = Dialect.cdec,
    keep_entities: KeepEntities = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Store a grammar in a form that loads at once. Of a model, it holds the rules and no sentences."""
    from hiero.model.rules import open_rules

    refuse_overwriting(output, grammar)
    source = open_rules(grammar, dialect, encoding, keep_entities=keep_entities)
    with progress_bar("Packing rules") as progress:
        _write(source.streams(None, threads, progress), output, None, keep_entities, threads)


@command.command()
def convert(
    grammar: Grammar,
    output: Output = None,
    dialect: From = Dialect.cdec,
    to: To = Dialect.cdec,
    unnamed: Unnamed = None,
    keep_entities: KeepEntities = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a grammar as text in any dialect. Each feature keeps its value, so the same weights apply."""
    from hiero.grammar import save_text
    from hiero.model.rules import GrammarRules, open_rules

    refuse_overwriting(output, grammar)
    source = open_rules(grammar, dialect, encoding, keep_entities=keep_entities)
    chosen = None if unnamed is None else listed_names(unnamed)
    if isinstance(source, GrammarRules):
        _tell_unnamed(
            save_text(source.grammar, output, to, unnamed=chosen, keep_entities=keep_entities, threads=threads)
        )
        return
    with progress_bar("Writing rules") as progress:
        _write(source.streams(None, threads, progress), output, to, keep_entities, threads, chosen)


@command.command("filter")
def filter_rules(
    grammar: Grammar,
    text: Input = "-",
    output: Output = None,
    packed: Packed = False,
    dialect: DialectOption = Dialect.cdec,
    keep_entities: KeepEntities = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Keep the rules that fit some line of INPUT, which is tokenised for a grammar and raw for a model."""
    from hiero.model.rules import open_rules

    refuse_overwriting(output, grammar, text)
    lines = fitting_lines(text, encoding, grammar)
    rules = open_rules(grammar, dialect, encoding, keep_entities=keep_entities).streams(lines)
    _write(rules, output, None if packed else dialect, keep_entities, threads)


def _named_numbers(option: str, given: Sequence[str], default: str = "") -> dict[str, float]:
    numbers = {}
    for item in given:
        name, _, number = item.rpartition("=") if "=" in item else (item, "", default)
        try:
            numbers[name] = float(number)
        except ValueError:
            numbers[name] = math.nan
        if not math.isfinite(numbers[name]):
            raise HieroError(f"{option} {item} has no number. Write it as in {option} Count=2.")
    return numbers


def _usual_ranking(source: "GrammarRules", dialect: Dialect) -> dict[str, float]:
    """ln p(target | source), if the grammar has it. In some cdec grammars, EgivenF is a cost instead."""
    from hiero.grammar.survey import Survey

    name = "PhraseModel_2" if dialect == Dialect.moses else "EgivenF"
    features = Survey(*source.streams()).features
    if name not in features or features[name][2] > 0:
        known = ", ".join(list(features)[:20])
        raise HieroError(f"Say what ranks the rules: --weights FILE, --by NAME or, for a cost, --by NAME=-1 ({known}).")
    print(f"Ranking by {name}.", file=sys.stderr)
    return {name: 1.0}


@command.command()
def prune(
    grammar: Grammar,
    output: Output = None,
    top: Annotated[int | None, typer.Option(min=1, help="Keep this many rules of each source side.")] = None,
    margin: Annotated[
        float | None, typer.Option(min=0, help="Drop rules that score this far below their source side's best.")
    ] = None,
    floors: Annotated[
        list[str] | None, typer.Option("--min", metavar="NAME=VALUE", help="Drop rules with less. May be repeated.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="NAME[=WEIGHT]", help="Rank by this feature. May be repeated.")
    ] = None,
    weights: WeightsFile = None,
    text: Fitting = None,
    packed: Packed = False,
    dialect: DialectOption = Dialect.cdec,
    keep_entities: KeepEntities = False,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Keep the better rules of each source side. Their features do not change."""
    from hiero.grammar.features import feature_numbers
    from hiero.grammar.pruning import Pruner
    from hiero.model.rules import GrammarRules

    ranks, least = top is not None or margin is not None, _named_numbers("--min", floors or [])
    chosen = _named_numbers("--by", by or [], "1")
    if not ranks and not least:
        raise HieroError("Say what to keep: --top, --margin or --min. See --help.")
    refuse_overwriting(output, grammar, text, weights)
    lines = fitting_lines(text, encoding, grammar)
    source = grammar_reports.open_weighted(grammar, weights, dialect, keep_entities, encoding)
    ranking = chosen or source.weights
    if ranks and not ranking and isinstance(source, GrammarRules):
        ranking = _usual_ranking(source, dialect)
    with progress_bar("Pruning rules") as progress:
        streams, symbols = source.streams(lines, threads, progress)
        names = tuple(symbols.features)
        feature_numbers(chosen | least, names)
        pruner = Pruner(
            [ranking.get(name, 0) for name in names], [least.get(name, -math.inf) for name in names], top, margin
        )
        _write((map(pruner.prune, streams), symbols), output, None if packed else dialect, keep_entities, threads)
