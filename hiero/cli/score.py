"""`hiero score`"""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli.options import Encoding, Output

if TYPE_CHECKING:
    from hiero.tune.scoring import Score

SIGNIFICANT = 0.05


def command(
    references: Annotated[list[str], typer.Option("-r", "--ref", help="A reference file. Repeat for several.")],
    systems: Annotated[
        list[str] | None, typer.Argument(metavar="[SYSTEM]...", help="Translations; by default standard input.")
    ] = None,
    language: Annotated[
        str | None, typer.Option("-l", "--language", show_default="from the script", help="The target language.")
    ] = None,
    metrics: Annotated[
        list[str] | None,
        typer.Option("-m", "--metric", show_default="all but ribes", help="bleu, chrf, ter or ribes. Repeatable."),
    ] = None,
    tokeniser: Annotated[
        str | None,
        typer.Option("--tokenize", show_default="by language", help="13a, intl, zh, ja-mecab, char or none."),
    ] = None,
    lowercase: Annotated[bool, typer.Option("--lowercase", "-lc", help="Ignore case.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    encoding: Encoding = "utf-8",
    output: Output = None,
) -> None:
    """Score translations with BLEU, chrF, TER and RIBES.

    Given several systems, test whether each really differs from the first.
    """
    from hiero.core.errors import InputError
    from hiero.corpus.parallel import check_same_length
    from hiero.text.files import open_output, read_lines, refuse_overwriting
    from hiero.tune.scoring import METRICS, score

    refuse_overwriting(output, *references, *(systems or "-"))
    systems = systems or ["-"]
    texts = {path: list(read_lines(path, encoding)) for path in dict.fromkeys([*references, *systems])}
    check_same_length(*((path, len(lines)) for path, lines in texts.items()))
    if not texts[references[0]]:
        raise InputError(references[0], None, "the file is empty", "Give one reference translation on each line")
    rows = score(
        [texts[path] for path in systems],
        [texts[path] for path in references],
        language,
        metrics=metrics or METRICS,
        tokeniser=tokeniser,
        lowercase=lowercase,
    )
    if as_json:
        records = [{"system": path, **item._asdict()} for path, row in zip(systems, rows, strict=True) for item in row]
        text = json.dumps(records, indent=1, ensure_ascii=False)
    else:
        text = "\n".join(_single(rows[0]) if len(rows) == 1 else _comparison(systems, rows))
    with open_output(output) as file:
        file.write(f"{text}\n".encode(errors="replace"))


def _single(row: list["Score"]) -> list[str]:
    lines = [f"{item.metric:<5} {item.value:6.2f}  {item.signature}" for item in row]
    return lines + [f"Length ratio {item.length_ratio:.3f}" for item in row if item.length_ratio is not None]


def _comparison(systems: list[str], rows: list[list["Score"]]) -> list[str]:
    def cell(item: "Score") -> str:
        test = "" if item.p_value is None else f" (p = {item.p_value:.3f}){'*' * (item.p_value < SIGNIFICANT)}"
        return f"{item.value:.2f} ± {item.margin:.2f}{test}"

    table = [["system", *(item.metric for item in rows[0])]]
    table += [[path, *map(cell, row)] for path, row in zip(systems, rows, strict=True)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [
        *("  ".join(map(str.ljust, line, widths)).rstrip() for line in table),
        "",
        f"± is the 95% confidence interval. * marks a significant difference from {systems[0]} (p < {SIGNIFICANT}).",
        *(f"{item.metric:<5}  {item.signature}" for item in rows[0]),
    ]
