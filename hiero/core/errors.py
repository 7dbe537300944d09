"""The errors that users are meant to read. The command line prints them without a traceback."""

import os


class HieroError(Exception):
    """A problem that the user can mend. The message gives the cause and the remedy."""


class InputError(HieroError):
    """A problem in a file, shown as `path:line: problem. Remedy.`"""

    def __init__(self, path: str | os.PathLike[str], line: int | None, problem: str, remedy: str) -> None:
        super().__init__(path, line, problem, remedy)
        self.path, self.line, self.problem, self.remedy = os.fspath(path), line, problem, remedy

    def __str__(self) -> str:
        name = "standard input" if self.path == "-" else self.path
        place = name if self.line is None else f"{name}:{self.line}"
        return f"{place}: {self.problem}. {self.remedy}."


class DamagedFileError(InputError):
    """A file of ours whose content is not what we wrote."""

    def __init__(self, path: str | os.PathLike[str], detail: str) -> None:
        super().__init__(path, None, f"the file is damaged ({detail})", "Copy or build it again")
