"""The corpus's word links: learnt, or carried over from the user's."""

import os
from collections.abc import Sequence
from pathlib import Path

from align import align_corpus
from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus, check_same_length
from hiero.corpus.vocabulary import Vocabulary
from hiero.model.given_links import GoldLinks, LinkedText
from hiero.model.stages.reading import load_bitext
from hiero.model.stages.tokenising import load_tokens
from hiero.model.work import Job
from hiero.text.files import StrPath

_FORMAT, _LINKS = Format("list of links", 1), "links.bin"
_TOY_CORPUS_PAIRS = 50


def save_links(job: Job, links: Ragged) -> None:
    write_arrays(job.folder / _LINKS, _FORMAT, links.to_arrays("links"), {})


def load_links(folder: Path) -> Ragged:
    return Ragged.load(ArrayFile(folder / _LINKS, _FORMAT), "links", 2)


def read_gold(job: Job, files: Sequence[StrPath], encoding: str) -> None:
    gold = GoldLinks.read(files, encoding)
    arrays = gold.corpus.to_arrays() | gold.sure.to_arrays("sure") | gold.possible.to_arrays("links")
    write_arrays(job.folder / _LINKS, _FORMAT, arrays, {})


def align(job: Job, tokens: Path, gold: Path | None, *, aligner: str, seed: int) -> None:
    prepared = load_tokens(tokens)
    corpus, examples = prepared.corpus, None
    source_words, target_words = Vocabulary(corpus.source_words), Vocabulary(corpus.target_words)
    if gold:
        stored = ArrayFile(gold / _LINKS, _FORMAT)
        checked = GoldLinks(ParallelCorpus.load(stored), Ragged.load(stored, "sure", 2), load_links(gold))
        examples = checked.coded(source_words, target_words)
    elif aligner == "default" and len(corpus) < _TOY_CORPUS_PAIRS:
        aligner = "hmm"  # the default distrusts words that it sees only once, and here that is most of them
    links = align_corpus(
        corpus.source,
        corpus.target,
        source_words=list(source_words),
        target_words=list(target_words),
        model=aligner,
        gold=examples,
        threads=job.threads,
        seed=seed,
        progress=job.progress,
        notes=job.report.notes,
    )
    save_links(job, prepared.mend_links(links))


def read_given_links(job: Job, files: Sequence[StrPath], corpus: Path, encoding: str) -> None:
    given = LinkedText.read(files, encoding)
    check_same_length(("the corpus", len(load_bitext(corpus).source.lines)), (given.path, len(given.links)))
    arrays = given.corpus.to_arrays() | given.links.to_arrays("links")
    write_arrays(job.folder / _LINKS, _FORMAT, arrays, {"path": os.fspath(given.path)})


def project_links(job: Job, tokens: Path, given: Path) -> None:
    prepared, stored = load_tokens(tokens), ArrayFile(given / _LINKS, _FORMAT)
    linked = LinkedText(stored.setting("path", str), ParallelCorpus.load(stored), load_links(given))
    save_links(job, prepared.mend_links(linked.projected(prepared)))
