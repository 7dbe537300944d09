"""The options of forced alignment, which `hiero train` and `hiero extract` share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError
from hiero.forced.settings import ForcedAlignment

ForcedModel = Annotated[
    str | None,
    typer.Option(metavar="MODEL", help="Re-estimate the rules from derivations: count, interpolated or features."),
]
Singletons = Annotated[
    str | None,
    typer.Option(
        metavar="KIND", show_default="length", help="In forced alignment, their probability: length or fixed."
    ),
]
ForcedNbest = Annotated[
    int | None, typer.Option(metavar="N", show_default="100", help="The derivations of each pair that are counted.")
]
CountWeight = Annotated[
    float | None, typer.Option(show_default="0.6", help="The count model's share in the interpolated one.")
]


def forced_settings(
    model: str | None, singletons: str | None, nbest: int | None, weight: float | None
) -> ForcedAlignment | None:
    given: dict[str, Any] = {"singletons": singletons and singletons.lower(), "nbest": nbest, "weight": weight}
    given = {name: value for name, value in given.items() if value is not None}
    if weight is not None and (model or "").lower() != "interpolated":
        raise HieroError("--count-weight goes with --forced-alignment interpolated. Add that, or leave it out.")
    if model is None and given:
        raise HieroError("--singletons and --forced-nbest go with --forced-alignment. Add that, or leave them out.")
    return None if model is None else ForcedAlignment(model.lower(), **given)


@contextmanager
def side_table_stage(title: str, options: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Show progress, and keep the tables to the `memory` in the options of `Extraction`. Yields the options to use."""
    from hiero.core.sizes import memory_limit
    from hiero.core.spill import Spill
    from hiero.grammar.extraction import working_share

    spill = Spill(memory_limit(options["memory"]), options["temp_dir"] or Path(tempfile.gettempdir()))
    with spill.active(), progress_bar(title) as bar:

        def progress(done: int, total: int | None) -> None:
            spill.make_room()
            bar(done, total)

        yield options | {"working_memory": working_share(spill.limit), "progress": progress}
