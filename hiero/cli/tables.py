"""Printing results for people, as tables, or for programs, as JSON."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")  # a terminal would obey these


def show(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return f"{value:,}" if type(value) is int else _CONTROL.sub("\ufffd", "" if value is None else str(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are set to the right. No line is wrapped or cut, so that grep finds whole rows."""
    from rich.cells import cell_len

    rows = list(rows)
    numeric = [any(isinstance(row[place], int | float) for row in rows) for place in range(len(header))]
    lines = [[show(value) for value in row] for row in ([header] if any(header) else []) + rows]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        spaces = (" " * (width - cell_len(text)) for text, width in zip(line, widths, strict=True))
        cells = zip(line, spaces, numeric, strict=True)
        typer.echo("  ".join(space + text if right else text + space for text, space, right in cells).rstrip().encode())


def print_json(content: object) -> None:
    typer.echo(json.dumps(content, ensure_ascii=False, indent=1).encode())


def print_summary(content: Mapping[str, Any]) -> None:
    """A table of the plain values, and then one for each mapping, whose own values may be mappings too."""
    titled = {name.replace("_", " ").capitalize(): value for name, value in content.items()}
    print_table(["", ""], [item for item in titled.items() if not isinstance(item[1], Mapping | list)])
    for title, section in titled.items():
        if isinstance(section, Mapping) and section:
            rows = {str(name): row if isinstance(row, Mapping) else {"": row} for name, row in section.items()}
            typer.echo()
            print_table([title, *next(iter(rows.values()))], ([name, *row.values()] for name, row in rows.items()))
