"""`hiero update`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Encoding, ModelFolder
from hiero.core.errors import HieroError

SEVERAL_VALUES = ("--corpus",)


def command(
    model: ModelFolder,
    number: Annotated[int | None, typer.Argument(metavar="[N]", help="With --undo: which update.")] = None,
    corpus: Annotated[
        list[str] | None, typer.Option(metavar="FILE...", help="Post-edited pairs, in any form that train reads.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take back the last update, or update N.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the updates, and the terms that each taught.")] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE.tmx", help="Write the corrections in force as a TMX file.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Add corrected translations to a model, with no retraining. A running server uses them at once."""
    from hiero.memory.corrections import Update
    from hiero.model.updating import Updater
    from hiero.text.files import open_output

    def described(update: Update) -> str:
        terms = dict(term for entry in update.corrections for term in entry.terms)
        pairs = f"{len(update.corrections):,} pair{'s' * (len(update.corrections) != 1)}"
        head = f"update {update.number} ({update.time}): {pairs} from {update.name}\n"
        return head + "".join(f"  new term: {source} → {target}\n" for source, target in terms.items())

    if sum(map(bool, (corpus, undo, listing, export))) != 1 or (number is not None and not undo):
        raise HieroError("Give just one of --corpus FILE..., --undo [N], --list and --export FILE.")
    updater = Updater(model)
    if corpus:
        print(f"Added {described(updater.update_from(corpus, encoding))}", end="", file=sys.stderr)
    elif undo:
        print(f"Took back {described(updater.undo(number))}", end="", file=sys.stderr)
    elif export:
        from hiero.text.bilingual import tmx_bytes

        if export.resolve().is_relative_to(model.resolve()):
            raise HieroError("The export would be written into the model. Give --export a path outside it.")
        corrections = updater.corrections()
        with open_output(export) as file:
            file.write(tmx_bytes((pair[:3] for pair in corrections.newest.values()), corrections.languages))
    else:
        with open_output(None) as file:
            file.write("".join(map(described, updater.corrections().updates)).encode())
