"""Weights files: `Name value` on each line or, for Moses, `Name= value value ...`."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping

from hiero.core.errors import HieroError, InputError
from hiero.formats.fields import SyntaxProblem, excerpt, numbered_lines, read_number
from hiero.formats.groups import group_names, group_sizes, grouped
from hiero.text.files import StrPath

_EMPTY = re.compile(r'[\s,;"|]*|\s*(#|//).*|\s*\[weight\]\s*|sep=.')
_HEADER = re.compile(r"\W*(feature|name|feature.name)s?\W+(weight|value)s?\W*", re.IGNORECASE)
_COMMENT = re.compile(r"\s#.*")
# A row as a spreadsheet saves it. A decimal comma is let through, to be named as the problem.
_CELLS = re.compile(r'"?([^\s",;:|]++) *+"? *+[,;:|\t]\s*+"?([^\s",;:|]++(?:,[0-9]++)?) *+"?[,;\s]*+')
_NAMES_SHOWN = 10


def _split(text: str) -> tuple[str, list[str]]:
    """A name may hold any character but white space."""
    name, *values = text.split()
    if values and name.endswith("="):
        return name[:-1], values
    if values[:1] == ["="]:
        return name, values[1:]
    if not values:
        name, _, value = name.rpartition("=")
        return name, [value]
    return (name, [values[0].removeprefix("=")]) if len(values) == 1 else (name, [])


def parse_weights(lines: Iterable[tuple[int, str]], path: StrPath, dialect: str = "cdec") -> dict[str, float]:
    """Read numbered lines. Under Moses's dialect, a name on several lines in a row is one group, as after tuning."""
    rows = [(number, _COMMENT.sub("", text).strip()) for number, text in lines if not _EMPTY.fullmatch(text)]
    rows = rows[next((i + 1 for i, (_, text) in enumerate(rows[:10]) if _HEADER.fullmatch(text)), 0) :]
    cells = [_CELLS.fullmatch(text) for _, text in rows]
    in_cells = all(cells) and not any("=" in text for _, text in rows)
    groups: list[tuple[int, str, list[float]]] = []
    for (number, text), cell in zip(rows, cells, strict=True):
        name, fields = (cell[1], [cell[2]]) if cell and in_cells else _split(text)
        if not name or not fields:
            raise InputError(path, number, f"{excerpt(text)} is not a weight", "Write a name, a space and a number")
        try:
            values = [read_number(field) for field in fields]
        except SyntaxProblem as problem:
            raise InputError(path, number, *problem.args) from None
        if dialect == "moses" and "=" in text and groups and groups[-1][1] == name:
            groups[-1][2].extend(values)
        else:
            groups.append((number, name, values))
    weights: dict[str, float] = {}
    for number, name, values in groups:
        for member, value in zip(group_names(name, len(values)), values, strict=True):
            if weights.setdefault(member, value) != value:
                raise InputError(path, number, f"{excerpt(member)} already has another weight", "Keep one of them")
    return weights


def read_weights(path: StrPath, dialect: str = "cdec", encoding: str = "utf-8") -> dict[str, float]:
    weights = parse_weights(numbered_lines(path, encoding), path, dialect)
    if not weights:
        raise InputError(path, None, "there are no weights in it", "Write a name and a number on each line")
    return weights


def format_weights(weights: Mapping[str, float], dialect: str = "cdec") -> str:
    if dialect != "moses":
        return "".join(f"{name} {weight:.15g}\n" for name, weight in weights.items())
    groups = grouped(weights, group_sizes(weights))
    return "".join(f"{name}= {' '.join(f'{weight:.15g}' for weight in group)}\n" for name, group in groups.items())


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def mismatches(weights: Mapping[str, float], features: Collection[str], optional: Collection[str] = ()) -> list[str]:
    """Warnings about weights without a feature, and about features without a weight that are not `optional`."""
    stray = [name for name, weight in weights.items() if weight and name not in features]
    weightless = [name for name in features if name not in weights]
    by_lower_case = {name.lower(): name for name in weightless}
    for name in stray:
        if name.lower() in by_lower_case:
            raise HieroError(
                f"The weight {name} names no feature. Letter case counts: write {by_lower_case[name.lower()]}."
            )
    for i, name in enumerate(stray[:_NAMES_SHOWN]):
        if close := difflib.get_close_matches(name, weightless[:1000], 1, 0.8):
            stray[i] += f" (is it {close[0]}?)"
    weightless = [name for name in weightless if name not in optional]
    warnings = [f"These weights name no feature, and do nothing: {_listed(stray)}."] if stray else []
    return warnings + ([f"These features have no weight, and count as 0: {_listed(weightless)}."] if weightless else [])
