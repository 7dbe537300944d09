"""The translation memory, which also has the pairs that cleaning left out."""

from pathlib import Path

from hiero.memory.store import index_pairs
from hiero.model.folder import MEMORY, share_folder
from hiero.model.stages.reading import PAIRS
from hiero.model.stages.tokenising import load_tokens
from hiero.model.work import Job


def remember(job: Job, corpus: Path, tokens: Path) -> None:
    share_folder(corpus / PAIRS, job.model / MEMORY)
    index_pairs(job.model / MEMORY, load_tokens(tokens).lines)
