"""hiero convert system | weights | nbest"""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli.decode import Grammars, MaxSpan, Models, PassThroughOption, Weights, warn
from hiero.cli.grammar_options import Dialect, From, To, Unnamed, listed_names
from hiero.cli.options import Encoding, Input, Output
from hiero.core.errors import HieroError
from hiero.text.files import open_output, refuse_overwriting

if TYPE_CHECKING:
    from hiero.formats.conventions import Conversion

command = typer.Typer(help="Carry systems, weights and n-best lists between cdec, Moses and Joshua.")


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


def _file_command(convert: Callable[[str, "Conversion", str], Iterable[str]]) -> None:
    """Add a command that converts one file, with the name and the help of the function that gives the new text."""

    @command.command(convert.__name__, help=convert.__doc__)
    def run(
        to: To,
        path: Input = "-",
        dialect: From = Dialect.cdec,
        unnamed: Unnamed = None,
        output: Output = None,
        encoding: Encoding = "utf-8",
    ) -> None:
        from hiero.formats.conventions import Conversion

        refuse_overwriting(output, path)
        conversion = Conversion(dialect, to, listed_names(unnamed or ""))
        with open_output(output) as file:
            file.writelines(text.encode() for text in convert(path, conversion, encoding))


@_file_command
def weights(path: str, conversion: "Conversion", encoding: str) -> Iterable[str]:
    """Rename and rescale weights, so that translations rank as before."""
    from hiero.formats.weights import format_weights, read_weights

    converted = conversion.weights(read_weights(path, conversion.source.dialect, encoding))
    return [format_weights(converted, conversion.target.dialect)]


@_file_command
def nbest(path: str, conversion: "Conversion", encoding: str) -> Iterable[str]:
    """Rename and rescale the features of an n-best list. Its total scores stay as they are."""
    from hiero.formats.nbest import convert_nbest, read_nbest

    return convert_nbest(read_nbest(path, encoding), conversion)
