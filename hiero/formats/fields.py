"""Reading the lines, numbers and paths of small text formats, and saying what is wrong with one."""

import re
from collections.abc import Iterator
from pathlib import Path

from hiero.core.errors import InputError
from hiero.decode.decoder import MAX_WEIGHT
from hiero.text.files import StrPath, read_lines

_NUMBER = re.compile(r"[-+−]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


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
    if abs(value) > MAX_WEIGHT:
        raise SyntaxProblem(f"{excerpt(text)} is too large", f"Keep within {MAX_WEIGHT:g}")
    return value


def locate(name: str, folder: Path) -> str:
    """A relative path counts from the folder of the file that names it or, as in the other decoders, from here."""
    if not name or "\0" in name or len(name) > 4000 or any(len(part.encode()) > 250 for part in Path(name).parts):
        raise SyntaxProblem(f"{excerpt(name)} is not a path", "Name a file")
    beside, here = folder / name, Path(name)
    if beside.exists() and here.exists() and not beside.samefile(here):
        raise SyntaxProblem(f"{name} is both here and in {folder}", "Give the whole path, or run in that folder")
    return str(here.absolute() if here.exists() and not beside.exists() else beside.absolute())
