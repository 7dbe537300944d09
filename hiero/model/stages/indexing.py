"""The corpus index, from which a model takes its rules."""

from pathlib import Path

from hiero.grammar import CorpusIndex, Limits
from hiero.model.folder import INDEX
from hiero.model.stages.holding_out import load_aligned
from hiero.model.stages.tokenising import load_tokens
from hiero.model.work import Job


def index(job: Job, tokens: Path, links: Path, held_out: Path | None, *, limits: Limits) -> None:
    anchored = load_tokens(tokens).text.anchored_words
    built = CorpusIndex.build(*load_aligned(tokens, links, held_out), limits, anchored=anchored, threads=job.threads)
    built.save(job.model / INDEX)
