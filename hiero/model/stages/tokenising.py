"""Raw lines to the cleaned, integer-coded corpus, and the model's text pipeline."""

from pathlib import Path

from align import align_corpus
from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.pipeline import TextPipeline
from hiero.corpus.prepare import PreparedCorpus, prepare_corpus
from hiero.model.folder import TEXT
from hiero.model.stages.reading import load_bitext
from hiero.model.work import MODEL, Job
from hiero.text.options import TextOptions

_FORMAT, _TOKENS = Format("tokenised corpus", 1), "tokens.bin"


def tokenise(job: Job, corpus: Path, *, languages: tuple[str, str], options: TextOptions) -> None:
    def link(sample: ParallelCorpus) -> Ragged:
        source_words, target_words = list(sample.source_words), list(sample.target_words)
        return align_corpus(
            sample.source,
            sample.target,
            source_words=source_words,
            target_words=target_words,
            model="joint",
            threads=job.threads,
        )

    source, target = load_bitext(corpus)
    prepared = prepare_corpus(
        source.lines,
        target.lines,
        *languages,
        options,
        aligner=link,
        workers=job.workers,
        scratch=job.scratch,
        memory=job.memory,
        progress=job.progress,
    )
    if not len(prepared.corpus):
        reasons = "; ".join(f"{reason}: {lines:,}" for reason, lines in prepared.left_out.items())
        remedy = "Put one sentence on each line, and its translation on the same line of the other file"
        raise HieroError(f"In the corpus, no pair is fit for training ({reasons}). {remedy}.")
    job.report.lines, job.report.left_out, job.report.notes = len(source.lines), prepared.left_out, prepared.notes
    arrays = prepared.corpus.to_arrays() | prepared.anchors.to_arrays("anchors") | {"lines": prepared.lines}
    write_arrays(job.folder / _TOKENS, _FORMAT, arrays, {"left_out": prepared.left_out, "notes": prepared.notes})
    prepared.text.save(job.model / TEXT)


def load_corpus(folder: Path) -> ParallelCorpus:
    """Quicker than `load_tokens(folder).corpus`."""
    return ParallelCorpus.load(ArrayFile(folder / _TOKENS, _FORMAT))


def load_tokens(folder: Path) -> PreparedCorpus:
    stored = ArrayFile(folder / _TOKENS, _FORMAT)
    return PreparedCorpus(
        ParallelCorpus.load(stored),
        stored.array("lines", "int64"),
        stored.setting("left_out", dict),
        stored.setting("notes", dict),
        TextPipeline.load(folder / MODEL / TEXT),
        Ragged.load(stored, "anchors", 2),
    )
