"""`hiero translate`"""

from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Encoding, Glossaries, Input, Output, PopLimit, Threads, UseMemory


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder from hiero train.")],
    source: Input = "-",
    output: Output = None,
    glossary: Glossaries = None,
    memory: UseMemory = True,
    pop_limit: PopLimit = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Translate raw text. Line n of the output answers line n of the input."""
    from hiero.model.translator import Translator
    from hiero.text.files import open_output, read_lines

    translator = Translator(
        model, glossary=glossary, encoding=encoding, memory=memory, threads=threads, pop_limit=pop_limit
    )
    with open_output(output) as file:
        for line in translator.stream(read_lines(source, encoding)):
            file.write(f"{line}\n".encode())
            if output is None:
                file.flush()
