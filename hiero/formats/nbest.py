"""N-best lists: `number ||| text ||| features ||| score`, and perhaps more fields."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from hiero.core.errors import InputError
from hiero.corpus.vocabulary import split_tokens
from hiero.formats.conventions import Conversion
from hiero.formats.fields import SyntaxProblem, excerpt, read_number
from hiero.formats.groups import group_sizes, grouped, ungrouped
from hiero.text.files import StrPath, read_lines

# A word that would be read as a separator gets a backslash, as in grammars.
_LIKE_SEPARATOR = re.compile(r"(?<![^ ])(?=\\*\|\|\|(?![^ ]))")
_ESCAPE = re.compile(r"(?<![^ ])\\(?=\\*\|\|\|(?![^ ]))")
_EXAMPLE = "Write lines such as: 0 ||| a house ||| Glue=1 ||| -2.5"


class Entry(NamedTuple):
    number: int  # of the input line, from 0
    text: str
    features: Mapping[str, float]
    score: float  # -inf if the line has no translation
    more: tuple[str, ...] = ()


def escape_text(text: str) -> str:
    return _LIKE_SEPARATOR.sub(r"\\", text) if "|||" in text else text


def format_features(features: Mapping[str, float], dialect: str, sizes: Mapping[str, int] | None = None) -> str:
    """`sizes` are Moses's groups, by default those that `features` shows."""
    if dialect == "moses":
        groups = grouped(features, group_sizes(features) if sizes is None else sizes)
        return " ".join(f"{name}= {' '.join(f'{value + 0:.7g}' for value in group)}" for name, group in groups.items())
    return " ".join(f"{name}={value + 0:.7g}" for name, value in features.items() if value or dialect == "joshua")


def format_entry(entry: Entry, dialect: str = "cdec", sizes: Mapping[str, int] | None = None) -> str:
    fields = (entry.number, escape_text(entry.text), format_features(entry.features, dialect, sizes))
    return " ||| ".join((*map(str, fields), f"{entry.score:.7g}", *entry.more)) + "\n"


def _read_features(tokens: Iterable[str]) -> dict[str, float]:
    groups: list[tuple[str, list[float]]] = []
    for token in tokens:
        name, _, value = token.rpartition("=")
        if name:
            groups.append((name, []))
        elif not groups:
            raise SyntaxProblem(f"the value {excerpt(token)} has no name", _EXAMPLE)
        if value or not name:
            groups[-1][1].append(read_number(value))
    if empty := [name for name, values in groups if not values]:
        raise SyntaxProblem(f"the feature {excerpt(empty[0])} has no value", _EXAMPLE)
    return ungrouped(groups)


def parse_entry(line: str) -> Entry:
    fields: list[list[str]] = [[]]
    for token in split_tokens(line):
        if token == "|||":
            fields.append([])
        else:
            fields[-1].append(token)
    if len(fields) < 4 or not re.fullmatch("[0-9]{1,18}", " ".join(fields[0])):
        raise SyntaxProblem(f"{excerpt(line)} is not a line of an n-best list", _EXAMPLE)
    number, text, _, score, *more = map(" ".join, fields)
    total = -math.inf if score == "-inf" else read_number(score)
    return Entry(int(number), _ESCAPE.sub("", text), _read_features(fields[2]), total, tuple(more))


def read_nbest(path: StrPath, encoding: str = "utf-8") -> Iterator[Entry]:
    """The notation shows the dialect, so any of the three is read."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        try:
            if line.strip():
                yield parse_entry(line)
        except SyntaxProblem as problem:
            raise InputError(path, number, *problem.args) from None


def convert_nbest(entries: Iterable[Entry], conversion: Conversion) -> Iterator[str]:
    """The lines in another dialect. Moses's groups must be whole, so for it all entries are read first."""
    target = conversion.target.dialect
    converted: Iterable[Entry] = (
        entry._replace(features=conversion.values(entry.features)) if entry.score > -math.inf else entry
        for entry in entries
    )
    sizes = None
    if target == "moses":
        converted = list(converted)
        sizes = group_sizes(name for entry in converted for name in entry.features)
    return (format_entry(entry, target, sizes) for entry in converted)
