"""Finds the command, runs it, and turns errors into one line and an exit status.

Each command is a module here with a `command`: a function or, for a group, a `typer.Typer`. Only the module that is
asked for is imported, and it imports the stages inside its functions, so that `--help` and small jobs start fast.
"""

import importlib
import os
import sys

import typer

from hiero.core.errors import HieroError

COMMANDS = (
    "demo",
    "train",
    "translate",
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
)
_INTERRUPTED = 130  # typer's exit status after Ctrl-C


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
    try:
        application(prog_name=program)
    except SystemExit as leaving:
        if leaving.code == _INTERRUPTED:  # files are cleaned up by now, and Python would wait for native threads
            os._exit(_INTERRUPTED)
        raise
    except HieroError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        reason = error.strerror or error
        sys.exit(f"error: {error.filename}: {reason}." if error.filename else f"error: {reason}.")
    except MemoryError:
        sys.exit("error: out of memory. Free some, or use fewer threads or less data.")


def main() -> None:
    asked = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    application = _application(asked or COMMANDS)
    application.callback(help="Hierarchical phrase-based machine translation.", no_args_is_help=True)(lambda: None)
    _run(application, "hiero")


def extract_main() -> None:
    _run(_application(("extract",)), "hiero-extract")


def decode_main() -> None:
    _run(_application(("decode",)), "hiero-decode")
