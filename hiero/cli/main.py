"""Finds the command, runs it, and turns errors into one line and an exit status.

Each command is a module here with a `command`: a function or, for a group, a `typer.Typer`. Only the module that is
asked for is imported, and it imports the stages inside its functions, so that `--help` and small jobs start fast.
Its `SEVERAL_VALUES`, if any, names the repeatable options that may also be followed by several files.
"""

import atexit
import errno
import gc
import importlib
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero import __version__
from hiero.cli.stopping import stop_on_signals
from hiero.core.atomic import discard_unfinished
from hiero.core.errors import HieroError

COMMANDS = (
    "demo",
    "train",
    "tune",
    "translate",
    "update",
    "export",
    "explain",
    "serve",
    "score",
    "tokenize",
    "unk",
    "align",
    "links",
    "extract",
    "grammar",
    "lm",
    "decode",
    "convert",
    "combine",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_INTERRUPTED = 130  # typer's exit status after Ctrl-C
_OBJECTS_A_COLLECTION = 20_000  # at Python's 700, the collector walks the modules that we import again and again


def _application(names: tuple[str, ...]) -> typer.Typer:
    application = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    for name in names:
        command = importlib.import_module(f"hiero.cli.{name}").command
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name, no_args_is_help=True)
        else:
            application.command(name)(command)
    return application


def _run(application: typer.Typer, program: str) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's own pool would only spin beside our threads
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    atexit.register(gc.freeze)  # the process is ending, so there is no point in looking for garbage
    stop_on_signals()
    try:
        application(prog_name=program)
    except SystemExit as leaving:
        if leaving.code == _INTERRUPTED:  # Python would wait for native threads
            discard_unfinished()
            os._exit(_INTERRUPTED)
        raise
    except HieroError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        remedy = " Make room, and run the same command again." if error.errno in _NO_ROOM else ""
        sys.exit(f"error: {place}{error.strerror or error}.{remedy}")
    except MemoryError:
        sys.exit("error: out of memory. Free some, or use fewer threads or less data.")


def _one_value_each(arguments: list[str], options: tuple[str, ...]) -> list[str]:
    """`--corpus a b` as `--corpus a --corpus b`: typer's options cannot take any number of values."""
    result: list[str] = []
    option = None
    for argument in arguments:
        if argument.startswith("-") and argument != "-":
            option = name if (name := argument.partition("=")[0]) in options else None
        elif option and result[-1] != option:
            if Path(argument).is_dir():  # a model, which may be given last
                option = None
            else:
                result.append(option)
        result.append(argument)
    return result


def _print_version(asked: bool) -> None:
    if asked:
        print("hiero", __version__)
        raise typer.Exit


def _before_command(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Hierarchical phrase-based machine translation."""


def main() -> None:
    asked = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    application = _application(asked or COMMANDS)
    application.callback(no_args_is_help=True)(_before_command)
    if asked:
        several = getattr(importlib.import_module(f"hiero.cli.{asked[0]}"), "SEVERAL_VALUES", ())
        sys.argv[2:] = _one_value_each(sys.argv[2:], several)
    _run(application, "hiero")


def extract_main() -> None:
    _run(_application(("extract",)), "hiero-extract")


def decode_main() -> None:
    _run(_application(("decode",)), "hiero-decode")
