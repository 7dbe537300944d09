"""Taking the user's text into the work folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hiero.corpus.lines import Lines, write_lines
from hiero.model.inputs import Bitext, Text, TextSource
from hiero.model.work import Job
from hiero.text.files import StrPath

_SIDES, _MONOLINGUAL = ("source.bin", "target.bin"), "monolingual.bin"


def read_bitext(job: Job, sides: Sequence[TextSource], role: str, languages: Sequence[str], encoding: str) -> None:
    for name, side in zip(_SIDES, Bitext.read(sides, role, languages, encoding), strict=True):
        write_lines(job.folder / name, side.lines)


def load_bitext(folder: Path) -> Bitext:
    return Bitext(*(Text(name, Lines(folder / name)) for name in _SIDES))


def read_monolingual(job: Job, sources: StrPath | Sequence[TextSource], language: str, encoding: str) -> None:
    def lines() -> Iterator[str]:
        for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
            text = Text.read(source, "the monolingual text", encoding)
            text.check_language(language)
            yield from text.lines

    write_lines(job.folder / _MONOLINGUAL, lines())


def load_monolingual(folder: Path | None) -> Sequence[str]:
    return Lines(folder / _MONOLINGUAL) if folder else []
