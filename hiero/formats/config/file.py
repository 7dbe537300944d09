"""What the readers of cdec's, Moses's and Joshua's configuration files share."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from hiero.core.errors import InputError
from hiero.formats.fields import SyntaxProblem, excerpt, locate, numbered_lines, read_number
from hiero.text.files import StrPath

MAX_LINES = 10_000_000
_SHOWN = 20
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


class Line(NamedTuple):
    number: int
    text: str


class ConfigFile:
    """The lines of a configuration, and an account of those that cannot be followed."""

    def __init__(self, path: StrPath, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        self.lines: list[Line] = []
        for number, text in numbered_lines(path, encoding):
            if number > MAX_LINES:
                raise InputError(path, number, f"there are over {MAX_LINES:,} lines", "Give a configuration file")
            if text := text.partition("#")[0].strip():
                self.lines.append(Line(number, text))
        self.notes: list[str] = []
        self._unsupported: list[tuple[int, str, str]] = []
        self._idle: dict[str, None] = {}

    def error(self, line: Line | None, problem: str, remedy: str) -> InputError:
        return InputError(self.path, line and line.number, problem, remedy)

    def unsupported(self, line: Line, what: str, advice: str = "") -> None:
        self._unsupported.append((line.number, what[:80], advice))

    def idle(self, what: str) -> None:
        """An option about logging, memory or pruning: leaving it aside changes no translation's score."""
        self._idle[what] = None

    def finish(self) -> list[str]:
        """Raise if anything is unsupported, and otherwise return the notes for the user."""
        if self._unsupported:
            found = sorted(self._unsupported)
            names = [f"{what} (line {number})" for number, what, _ in found[:_SHOWN]]
            more = f" and {len(found) - _SHOWN:,} more" if len(found) > _SHOWN else ""
            advice = dict.fromkeys(advice for _, _, advice in found if advice)
            remedy = ". ".join([*advice, "Remove what you can do without"])
            raise InputError(self.path, found[0][0], f"not supported: {', '.join(names)}{more}", remedy)
        if self._idle:
            self.notes.append(f"These options change no score, and are not used: {', '.join(self._idle)}.")
        return self.notes

    def integer(self, line: Line, text: str, lowest: int = 0, highest: int = 2**31 - 1) -> int:
        if not re.fullmatch("[-+]?[0-9]{1,18}", text) or not lowest <= int(text) <= highest:
            raise self.error(line, f"{excerpt(text)} cannot stand here", f"Write a whole number, {lowest} to {highest}")
        return int(text)

    def real(self, line: Line, text: str) -> float:
        try:
            return read_number(text)
        except SyntaxProblem as problem:
            raise self.error(line, *problem.args) from None

    def truth(self, line: Line, text: str) -> bool:
        if text.lower() not in _TRUTH:
            raise self.error(line, f"{excerpt(text)} cannot stand here", "Write true or false")
        return _TRUTH[text.lower()]

    def word(self, line: Line, text: str) -> str:
        if len(text.split()) != 1:
            raise self.error(line, f"{excerpt(text)} cannot stand here", "Write one word")
        return text

    def file(self, line: Line, name: str) -> str:
        try:
            return locate(name.strip('"'), Path(self.path).parent)
        except SyntaxProblem as problem:
            raise self.error(line, *problem.args) from None

    def required(self, line: Line, arguments: dict[str, str], key: str) -> str:
        if not arguments.get(key):
            raise self.error(line, f"the argument {key} is missing", "Add it")
        return arguments.pop(key)

    def leftovers(self, line: Line, feature: str, arguments: Mapping[str, str], idle: Collection[str] = ()) -> None:
        """Account for the arguments of a feature that its reader has not taken."""
        for key, value in arguments.items():
            if key in idle:
                self.idle(f"{feature} {key}")
            else:
                self.unsupported(line, f"{feature} {key}={value}".rstrip("="))
