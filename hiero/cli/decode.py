"""hiero decode, also known as hiero-decode"""

import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.grammar_options import Dialect
from hiero.cli.options import Encoding, Input, Output, Threads
from hiero.core.errors import HieroError, InputError
from hiero.text.files import open_output, refuse_overwriting

MAX_NBEST = 1_000_000
_LARGEST = 2**31 - 1


class PassThrough(StrEnum):
    needed = "needed"
    unknown = "unknown"
    all = "all"
    none = "none"


Grammars = Annotated[
    list[str] | None, typer.Option("-g", "--grammar", help="A grammar, as text or packed. Repeat it for more.")
]
Models = Annotated[
    list[str] | None, typer.Option("--lm", help="A language model: ARPA, packed or KenLM's binary. Repeat it for more.")
]
Weights = Annotated[str | None, typer.Option("-w", "--weights", help="A file with a name and a number on each line.")]
MaxSpan = Annotated[
    int | None,
    typer.Option(min=0, max=_LARGEST, show_default="15", help="Source words under a rule; 0 for any number."),
]
PassThroughOption = Annotated[
    PassThrough | None,
    typer.Option(
        case_sensitive=False,
        show_default="as the dialect does",
        help="Which words may be copied to the output: those with no one-word rule (unknown), as few of those "
        "as possible (needed), all or none.",
    ),
]
KeepEntities = Annotated[
    bool | None,
    typer.Option(
        "--keep-entities/--replace-entities",
        show_default="as the language model spells them",
        help="With Moses's dialect: whether &amp; in a grammar stays as it is.",
    ),
]


def warn(messages: Iterable[str | None]) -> None:
    for message in filter(None, messages):
        print(f"warning: {message}", file=sys.stderr)


def command(
    path: Input = "-",
    grammars: Grammars = None,
    models: Models = None,
    weights: Weights = None,
    config: Annotated[
        str | None,
        typer.Option("-c", "-f", "--config", help="A cdec.ini, moses.ini or joshua.config. Other options override it."),
    ] = None,
    dialect: Annotated[
        Dialect | None, typer.Option(case_sensitive=False, show_default="cdec", help="Whose formats and conventions.")
    ] = None,
    pop_limit: Annotated[
        int | None, typer.Option(min=0, max=_LARGEST, show_default="200", help="Width of the search; 0 for no pruning.")
    ] = None,
    max_span: MaxSpan = None,
    rule_limit: Annotated[
        int | None, typer.Option(min=0, max=_LARGEST, show_default="0", help="Rules kept for a source side; 0 for all.")
    ] = None,
    distortion_limit: Annotated[
        int | None,
        typer.Option(min=0, max=64, show_default="6", help="Search by phrases, jumping over at most this many words."),
    ] = None,
    reordering_table: Annotated[
        str | None, typer.Option(metavar="FILE", help="Search by phrases, with this msd-bidirectional-fe table.")
    ] = None,
    goal: Annotated[str | None, typer.Option(help="The label that must span each line, in place of glue.")] = None,
    pass_through: PassThroughOption = None,
    keep_entities: KeepEntities = None,
    plf: Annotated[bool, typer.Option("--plf", help="Lines that start with a bracket are lattices.")] = False,
    seg: Annotated[bool, typer.Option("--seg", help="Lines may name their own grammars in <seg> markup.")] = False,
    force: Annotated[str | None, typer.Option(metavar="FILE", help="Derive these translations, one a line.")] = None,
    mbr: Annotated[bool, typer.Option("--mbr", help="Choose the translation with the best expected BLEU.")] = False,
    mbr_size: Annotated[int, typer.Option(min=1, max=MAX_NBEST, help="Translations that --mbr weighs.")] = 200,
    mbr_scale: Annotated[float, typer.Option(help="Turns scores into log probabilities, for --mbr.")] = 1.0,
    nbest: Annotated[
        int | None, typer.Option("-k", "--nbest", min=1, max=MAX_NBEST, help="List this many distinct translations.")
    ] = None,
    scores: Annotated[bool, typer.Option("--scores", help="Add each translation's score.")] = False,
    links: Annotated[bool, typer.Option("--links", help="Add its word links.")] = False,
    tree: Annotated[bool, typer.Option("--tree", help="Add its derivation.")] = False,
    json: Annotated[bool, typer.Option("--json", help="Write a JSON object for each translation.")] = False,
    output: Output = None,
    threads: Threads = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Translate tokenised text with grammars, language models and weights."""
    from hiero.formats.config import read_config
    from hiero.formats.engine import Engine
    from hiero.formats.job import Job, Request
    from hiero.formats.recipe import plain_recipe
    from hiero.formats.weights import read_weights

    grammars, models = grammars or [], models or []
    files = [name for name in (path, config, weights, force, reordering_table, *grammars, *models) if name is not None]
    if files.count("-") > 1:
        raise HieroError("Only one file can be standard input. Name the others, the input among them.")
    for name in files:  # a slip should not cost the time of loading a model
        if name != "-" and not Path(name).exists():
            raise InputError(name, None, "there is no such file", "Check the path")
    if mbr and force:
        raise HieroError("--mbr has nothing to choose from with --force. Leave one out.")
    if not 0 <= mbr_scale <= 1e6:
        raise HieroError("--mbr-scale must be from 0 to 1000000.")
    if config is not None:
        recipe = read_config(config, dialect, weights, encoding)
        recipe.replace_files(grammars, models)
    elif weights is None or not (grammars or seg):
        raise HieroError("Give --grammar and --weights, or --config. See --help.")
    else:
        dialect = dialect or Dialect.cdec
        recipe = plain_recipe(grammars, models, read_weights(weights, dialect, encoding), dialect)
    if distortion_limit is not None or reordering_table is not None:
        recipe.reorder(distortion_limit, reordering_table)
    recipe.override(
        pop_limit=pop_limit,
        max_span=max_span,
        rule_limit=rule_limit,
        goal=goal,
        pass_through=None if pass_through is None else pass_through.value,
        keep_entities=keep_entities,
        nbest=nbest,
    )
    recipe.lattices |= plf
    recipe.segments |= seg
    files += [recipe.reordering.path] if recipe.reordering and recipe.reordering.path else []
    refuse_overwriting(output, *files, *(entry.path for entry in recipe.grammars), *(m.path for m in recipe.models))
    warn(recipe.notes)
    request = Request(force, mbr_size if mbr else None, mbr_scale, scores, links, tree, json)
    with open_output(output) as file:
        engine = Engine(recipe, encoding)
        features_known = bool(recipe.grammars) and not (recipe.lattices or seg)
        warn(engine.weight_warnings() if features_known else ())
        for answer in Job(engine, request, path, encoding).answers(threads):
            file.write(answer.text.encode())
            file.flush()
            warn([answer.warning])
    warn(() if features_known else engine.weight_warnings())
