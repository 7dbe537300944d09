"""`hiero serve`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Encoding, Glossaries, ModelFolder, PopLimit, Threads, UseMemory


def command(
    model: ModelFolder,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a key.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 5000,
    key_file: Annotated[
        Path | None, typer.Option(show_default="$HIERO_API_KEY", help="A file with the key that clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name that clients call it by. Repeatable.")
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Take no corrections.")] = False,
    queue: Annotated[int, typer.Option(min=1, max=10_000, help="The most requests at work or waiting.")] = 128,
    glossary: Glossaries = None,
    memory: UseMemory = True,
    pop_limit: PopLimit = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Serve the workbench page, and an API that LibreTranslate's clients can call."""
    from hiero.model.translator import Translator
    from hiero.text.files import read_lines
    from hiero.web.access import Access
    from hiero.web.server import address_of, listen, serve
    from hiero.web.service import Service
    from hiero.web.workers import Workers

    key = "\n".join(read_lines(key_file)).strip() if key_file else os.environ.get("HIERO_API_KEY") or None
    access = Access(host, key, tuple(allow_host or ()))
    translator = Translator(model, glossary=glossary, encoding=encoding, memory=memory, pop_limit=pop_limit)
    listener = listen(host, port)
    print(f"The workbench and the API are at {address_of(listener)} (Ctrl-C stops them)", file=sys.stderr, flush=True)
    serve(Service(translator, Workers(threads, queue), access, read_only), listener)
