"""Named numbers, as they stand in weights files and n-best lists.

Moses gives one name to a group of numbers. Here the group `TM0= 1 2` is the two features `TM0_0` and `TM0_1`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hiero.core.errors import InputError
from hiero.text.files import StrPath, read_lines

NUMBER = r"[-+−]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
MAX_MAGNITUDE = 1e15  # scores are 32-bit floats, and products of two such numbers must still add up

_NUMBER = re.compile(NUMBER)
_MEMBER = re.compile(r"(.+)_([0-9]{1,4})")


class SyntaxProblem(Exception):
    """A problem and its remedy, from code that does not know which file and line it is reading."""


def numbered_lines(path: StrPath, encoding: str) -> Iterator[tuple[int, str]]:
    """The lines of a file of settings, in which a lone CR could only be meant as a line end."""
    for number, line in enumerate(read_lines(path, encoding), 1):
        if "\r" in line.strip():
            raise InputError(path, number, "a line ends in a lone CR", "Save the file with LF or CRLF line ends")
        yield number, line


def excerpt(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "...")


def read_number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        raise SyntaxProblem(f"{excerpt(text)} is not a number", "Write a finite number such as -0.5, with a full stop")
    value = float(text.replace("−", "-"))
    if abs(value) > MAX_MAGNITUDE:
        raise SyntaxProblem(f"{excerpt(text)} is too large", f"Keep within {MAX_MAGNITUDE:g}")
    return value


def group_names(name: str, size: int) -> list[str]:
    return [name] if size == 1 else [f"{name}_{place}" for place in range(size)]


def ungrouped(groups: Iterable[tuple[str, Sequence[float]]]) -> dict[str, float]:
    return {
        n: value for name, values in groups for n, value in zip(group_names(name, len(values)), values, strict=True)
    }


def group_sizes(names: Iterable[str]) -> dict[str, int]:
    """The groups among some feature names: those with members 0 and 1, and as many more as follow."""
    names = set(names)
    sizes = {}
    for name in names:
        if name.endswith("_0") and name[:-2] not in names:
            size = 1
            while f"{name[:-2]}_{size}" in names:
                size += 1
            if size > 1:
                sizes[name[:-2]] = size
    return sizes


def grouped(values: Mapping[str, float], sizes: Mapping[str, int]) -> dict[str, list[float]]:
    groups: dict[str, list[float]] = {}
    for name, value in values.items():
        member = _MEMBER.fullmatch(name)
        if member and int(member[2]) < sizes.get(member[1], 0) and str(int(member[2])) == member[2]:
            groups.setdefault(member[1], [0] * sizes[member[1]])[int(member[2])] = value
        else:
            groups[name] = [value]
    return groups
