"""The corpus's word links: learnt, or carried over from the user's."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import compress, pairwise, starmap
from pathlib import Path

import numpy as np

from align import Alignment, align_corpus
from align.schedule import SCHEDULES
from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.parallel import shards
from hiero.core.pieces import GrowingRagged
from hiero.core.progress import Progress
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus, check_same_length
from hiero.corpus.vocabulary import Vocabulary
from hiero.model.given_links import GoldLinks, LinkedText
from hiero.model.stages.reading import load_bitext
from hiero.model.stages.tokenising import load_corpus, load_tokens
from hiero.model.work import Job
from hiero.text.files import StrPath

_FORMAT, _LINKS = Format("list of links", 1), "links.bin"
_TOY_CORPUS_PAIRS = 50
_FEWEST_WORDS, _MOST_WORDS = 2_000_000, 32_000_000  # in a part, on both sides together
_FIXED_BYTES, _BYTES_A_WORD, _IBM_BYTES_A_WORD = 200 << 20, 60, 120
_MENDED_AT_ONCE = 50_000  # pairs


def save_links(job: Job, links: Ragged) -> None:
    write_arrays(job.folder / _LINKS, _FORMAT, links.to_arrays("links"), {})


def load_links(folder: Path) -> Ragged:
    return Ragged.load(ArrayFile(folder / _LINKS, _FORMAT), "links", 2)


def read_gold(job: Job, files: Sequence[StrPath], encoding: str) -> None:
    gold = GoldLinks.read(files, encoding)
    arrays = gold.corpus.to_arrays() | gold.sure.to_arrays("sure") | gold.possible.to_arrays("links")
    write_arrays(job.folder / _LINKS, _FORMAT, arrays, {})


def parts_to_align(tokens: Path, aligner: str, memory: int) -> int:
    """Into how many parts to cut the corpus, each of which is aligned by itself."""
    corpus = load_corpus(tokens)
    word_bytes = _IBM_BYTES_A_WORD if aligner in SCHEDULES else _BYTES_A_WORD
    words = min(max((memory - _FIXED_BYTES) // word_bytes, _FEWEST_WORDS), _MOST_WORDS)
    return (len(corpus.source.values) + len(corpus.target.values)) // words + 1


def _with_own_words(sentences: Ragged, words: Vocabulary) -> tuple[Ragged, Vocabulary]:
    occurs = sentences.tally(len(words)) > 0
    ids = np.cumsum(occurs, dtype=np.int32) - 1
    return Ragged(ids[sentences.values], sentences.offsets), Vocabulary(compress(words, occurs.tolist()))


def _align_part(
    tokens: Path, gold: Path | None, aligner: str, seed: int, pairs: slice, threads: int, progress: Progress
) -> Alignment:
    corpus, examples, notes = load_corpus(tokens).select(pairs), None, dict[str, int]()
    source, source_words = _with_own_words(corpus.source, corpus.source_words)
    target, target_words = _with_own_words(corpus.target, corpus.target_words)
    if gold:
        stored = ArrayFile(gold / _LINKS, _FORMAT)
        checked = GoldLinks(ParallelCorpus.load(stored), Ragged.load(stored, "sure", 2), load_links(gold))
        examples = checked.coded(source_words, target_words)
    elif aligner == "default":
        # ITG's base model distrusts words that it sees only once, and in a toy corpus that is most of them.
        aligner = "hmm" if len(corpus) < _TOY_CORPUS_PAIRS else "itg"
    del corpus
    links = align_corpus(
        source,
        target,
        source_words=list(source_words),
        target_words=list(target_words),
        model=aligner,
        gold=examples,
        threads=threads,
        seed=seed,
        progress=progress,
        notes=notes,
    )
    return Alignment(links, notes)


def align(job: Job, tokens: Path, gold: Path | None, *, aligner: str, parts: int, seed: int) -> None:
    """A part is a run of neighbouring pairs, so that a document's own terms stay together."""
    corpus = load_corpus(tokens)
    words = corpus.source.offsets + corpus.target.offsets
    runs = list(starmap(slice, pairwise(words.searchsorted(words[-1] * np.arange(parts + 1) // parts).tolist())))
    del corpus, words
    aligned = job.workers.map_large(partial(_align_part, tokens, gold, aligner, seed), runs, job.progress)
    links, notes = GrowingRagged(2), Counter[str]()
    for run in runs:
        part = next(aligned)
        notes.update(part.notes)
        prepared = load_tokens(tokens).select(run)
        for rows in shards(len(part.links), _MENDED_AT_ONCE):
            piece = slice(rows.start, rows.stop)
            links.extend(prepared.select(piece).mend_links(part.links.select(piece)))
        del part, prepared
    job.report.notes = dict(notes) | ({"parts aligned one by one": parts} if parts > 1 else {})
    save_links(job, links.rows)


def read_given_links(job: Job, files: Sequence[StrPath], corpus: Path, encoding: str) -> None:
    given = LinkedText.read(files, encoding)
    check_same_length(("the corpus", len(load_bitext(corpus).source.lines)), (given.path, len(given.links)))
    arrays = given.corpus.to_arrays() | given.links.to_arrays("links")
    write_arrays(job.folder / _LINKS, _FORMAT, arrays, {"path": os.fspath(given.path)})


def project_links(job: Job, tokens: Path, given: Path) -> None:
    prepared, stored = load_tokens(tokens), ArrayFile(given / _LINKS, _FORMAT)
    linked = LinkedText(stored.setting("path", str), ParallelCorpus.load(stored), load_links(given))
    save_links(job, prepared.mend_links(linked.projected(prepared)))
