"""The side tables of the index: the count model, and the contexts of target sides."""

from pathlib import Path
from typing import Any

from hiero.forced.alignment import force_align
from hiero.forced.settings import ForcedAlignment
from hiero.grammar.count_model import CountModel
from hiero.grammar.extraction import working_share
from hiero.grammar.sense_table import learn_senses
from hiero.model.folder import COUNT_MODEL, SENSES
from hiero.model.quality import Quality
from hiero.model.reordering import Reordering
from hiero.model.stages.holding_out import load_aligned
from hiero.model.stages.tokenising import load_tokens
from hiero.model.work import Job, Stage


def side_tables(
    tokens: Stage, links: Stage, held_out: Stage | None, reordering: Reordering, quality: Quality
) -> list[Stage]:
    stages = []
    if forced := quality.forced_alignment:
        # The counts do not depend on how they are mixed, so another model of them reuses this stage.
        search = ForcedAlignment(singletons=forced.singletons, nbest=forced.nbest)
        counts = Stage("Forced alignment", count_rules, tokens, links, held_out, reordering=reordering, settings=search)
        stages.append(Stage("Saving", mix_counts, counts, settings=forced))
    if quality.sense_similarity:
        stages.append(Stage("Senses", senses, tokens, links, held_out, reordering=reordering))
    return stages


def _extracting(job: Job, tokens: Path) -> dict[str, Any]:
    return {
        "anchored": load_tokens(tokens).text.anchored_words,
        "working_memory": working_share(job.memory),
        "temp_dir": job.scratch,
        "threads": job.threads,
        "progress": job.progress,
    }


def count_rules(
    job: Job, tokens: Path, links: Path, held_out: Path | None, *, reordering: Reordering, settings: ForcedAlignment
) -> None:
    aligned, jumps = load_aligned(tokens, links, held_out), reordering.distortion_limit or 0
    counts, coverage = force_align(
        *aligned, reordering.limits, settings, distortion_limit=jumps, **_extracting(job, tokens)
    )
    counts.save(job.folder / COUNT_MODEL)
    if held_out is None:
        job.report.notes = {
            "forced alignment: pairs derived only in part": coverage.partly,
            "forced alignment: pairs skipped": coverage.skipped,
            "forced alignment: rules used": len(counts),
        }


def mix_counts(job: Job, counts: Path, *, settings: ForcedAlignment) -> None:
    settings.applied(CountModel.load(counts / COUNT_MODEL)).save(job.model / COUNT_MODEL)


def senses(job: Job, tokens: Path, links: Path, held_out: Path | None, *, reordering: Reordering) -> None:
    aligned = load_aligned(tokens, links, held_out)
    learn_senses(*aligned, reordering.limits, **_extracting(job, tokens)).save(job.model / SENSES)
