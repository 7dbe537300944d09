"""hiero convert system | weights | nbest"""

from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.decode import Grammars, MaxSpan, Models, PassThroughOption, Weights, warn
from hiero.cli.grammar_options import Dialect
from hiero.cli.options import Encoding, Input, Output
from hiero.core.errors import HieroError
from hiero.text.files import open_output, refuse_overwriting

From = Annotated[Dialect, typer.Option("--dialect", "--from", case_sensitive=False, help="The dialect to read.")]
To = Annotated[Dialect, typer.Option(case_sensitive=False, help="The dialect to write.")]
Unnamed = Annotated[
    str, typer.Option(metavar="NAME,...", help="The features that the converted grammar gives by position.")
]

command = typer.Typer(help="Carry systems, weights and n-best lists between cdec, Moses and Joshua.")


def _names(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


@command.command()
def system(
    output: Annotated[Path, typer.Option("-o", "--output", help="A new folder.")],
    to: To,
    grammars: Grammars = None,
    models: Models = None,
    weights: Weights = None,
    dialect: From = Dialect.cdec,
    max_span: MaxSpan = None,
    pass_through: PassThroughOption = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Export grammars, ARPA models and weights, with a configuration that the other decoder runs."""
    from hiero.formats.export import export
    from hiero.formats.recipe import plain_recipe
    from hiero.formats.weights import read_weights

    if not grammars or weights is None:
        raise HieroError("Give --grammar and --weights. See --help.")
    recipe = plain_recipe(grammars, models or [], read_weights(weights, dialect, encoding), dialect)
    recipe.override(max_span=max_span, pass_through=None if pass_through is None else pass_through.value)
    warn(export(recipe, to, output, encoding))


@command.command()
def weights(
    to: To,
    path: Input = "-",
    dialect: From = Dialect.cdec,
    unnamed: Unnamed = "",
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Rename and rescale weights, so that translations rank as before."""
    from hiero.formats.conventions import Conversion
    from hiero.formats.weights import format_weights, read_weights

    refuse_overwriting(output, path)
    converted = Conversion(dialect, to, _names(unnamed)).weights(read_weights(path, dialect, encoding))
    with open_output(output) as file:
        file.write(format_weights(converted, to).encode())


@command.command()
def nbest(
    to: To,
    path: Input = "-",
    dialect: From = Dialect.cdec,
    unnamed: Unnamed = "",
    output: Output = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Rename and rescale the features of an n-best list. Its total scores stay as they are."""
    from hiero.formats.conventions import Conversion
    from hiero.formats.nbest import convert_nbest, read_nbest

    refuse_overwriting(output, path)
    conversion = Conversion(dialect, to, _names(unnamed))
    with open_output(output) as file:
        file.writelines(line.encode() for line in convert_nbest(read_nbest(path, encoding), conversion))
