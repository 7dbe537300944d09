"""Taking the user's text into the work folder."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hiero.corpus.lines import Lines, write_lines
from hiero.memory.pairs import Pairs, write_pairs
from hiero.model.inputs import Bitext, Corpus, Text, TextSource, read_corpus, stream_text
from hiero.model.work import Job
from hiero.text.files import StrPath

PAIRS, _MONOLINGUAL = "pairs", "monolingual.bin"


def read_bitext(job: Job, corpus: Corpus, role: str, languages: Sequence[str], encoding: str) -> None:
    write_pairs(job.folder / PAIRS, read_corpus(corpus, role, languages, encoding))


def load_bitext(folder: Path) -> Bitext:
    pairs = Pairs(folder / PAIRS)
    return Bitext(Text("the corpus", pairs.sources), Text("the corpus", pairs.targets))


def read_monolingual(job: Job, sources: StrPath | Sequence[TextSource], language: str, encoding: str) -> None:
    def lines() -> Iterator[str]:
        for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
            yield from stream_text(source, "the monolingual text", language, encoding)

    write_lines(job.folder / _MONOLINGUAL, lines())


def load_monolingual(folder: Path | None) -> Sequence[str]:
    return Lines(folder / _MONOLINGUAL) if folder else []
