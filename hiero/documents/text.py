"""Plain text, with its blank lines, indents and tabs."""

from collections.abc import Iterator

from hiero.documents.job import Job
from hiero.documents.passage import Passage
from hiero.text.files import read_saved_lines


def translate_text(job: Job) -> Iterator[bytes]:
    lines = enumerate(read_saved_lines(job.path, job.encoding), 1)
    # A reader must not find more lines in the output than we did, so other line separators become spaces.
    passages = (Passage(f"line {n}", " ".join(line.splitlines()) if line.strip() else "") for n, line in lines)
    for translated in job.translate(passages):
        yield "".join([*(item for item in translated.content if isinstance(item, str)), "\n"]).encode()
