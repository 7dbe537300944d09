"""Raw parallel lines to a cleaned, integer-coded corpus, and the text pipeline that is trained along the way."""

import string
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.core.parallel import shards
from hiero.core.pieces import capped
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged, offsets_of
from hiero.core.workers import Workers
from hiero.corpus.cleaning import usable_pairs
from hiero.corpus.coding import CodedCorpus, code_shard, make_matcher
from hiero.corpus.linked_terms import linked_terms
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.pipeline import TextPipeline
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.frames import Frames, builtin_frames
from hiero.text.languages import UNSPACED, language_code
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import is_anchored
from hiero.text.recaser import Recaser
from hiero.text.spacing import Spacer
from hiero.text.tokenizer import Tokenizer
from unk.model import UnknownWords
from unk.training import train

Aligner = Callable[[ParallelCorpus], Ragged]

_WIDTH_SAMPLE = 20_000  # lines
_ALIGNED_SAMPLE = 15_000
_RAW_SAMPLE = 500_000
_SHARD_LINES = 4000
_LINES_FOR_A_PROCESS = 10_000  # fewer would not repay its start
_PROCESS_BYTES = 400 << 20  # with a segmenter and its dictionary
_FEWEST_FOR_SVM = 2000  # in less text, nearly every word is rare


@dataclass(frozen=True)
class PreparedCorpus:
    corpus: ParallelCorpus
    lines: NDArray[np.int64]  # the input line of each pair, from 0; the clauses of a long line share one
    left_out: dict[str, int]  # pairs, by reason
    notes: dict[str, int]  # other counts for the training report
    text: TextPipeline
    anchors: Ragged  # for each pair, the links between its placeholders

    def select(self, pairs: slice) -> Self:
        corpus, anchors = self.corpus.select(pairs), self.anchors.select(pairs)
        return replace(self, corpus=corpus, lines=self.lines[pairs], anchors=anchors)

    def mend_links(self, links: Ragged) -> Ragged:
        """The aligner's links, with each placeholder linked to its own partner and to nothing else."""
        if len(links) != len(self.corpus):
            raise ValueError("there must be one row of links for each pair")
        rows = [np.repeat(np.arange(len(links)), part.lengths) for part in (links, self.anchors)]
        free = np.ones(len(links.values), bool)
        for side, sentences in enumerate((self.corpus.source, self.corpus.target)):
            held = np.zeros(len(sentences.values), bool)
            held[sentences.offsets[rows[1]] + self.anchors.values[:, side]] = True
            free &= ~held[sentences.offsets[rows[0]] + links.values[:, side]]
        row, values = (
            np.concatenate((rows[0][free], rows[1])),
            np.concatenate((links.values[free], self.anchors.values)),
        )
        width = int(self.corpus.target.lengths.max(initial=0))
        order = ((self.corpus.source.offsets[row] + values[:, 0]) * width + values[:, 1]).argsort(kind="stable")
        return Ragged(values[order], offsets_of(np.bincount(row, minlength=len(links))))


def _recoded(sentences: Ragged, keep: NDArray[np.bool_], words: list[str]) -> tuple[Ragged, Vocabulary]:
    """The sentences to keep, in the ids of a vocabulary that has just their words."""
    vocabulary, kept = Vocabulary(), sentences.select(keep)
    ids = np.zeros(len(words), np.int32)
    for token in np.flatnonzero(kept.tally(len(words))).tolist():
        ids[token] = vocabulary.add(words[token])
    for piece in kept.pieces():
        piece.values[:] = ids[piece.values]
    return kept, vocabulary


def _spellings(tokens: list[str], language: str, lines: Sequence[str]) -> list[str]:
    """Each token's spelling. Chinese and Japanese punctuation gets back the width that it mostly has in `lines`."""
    widened = {}
    if language in UNSPACED:
        sample = "".join(lines[:: len(lines) // _WIDTH_SAMPLE + 1])
        forms = {mark: chr(ord(mark) + 0xFEE0) for mark in string.punctuation}
        widened = {mark: wide for mark, wide in forms.items() if sample.count(wide) > sample.count(mark)}
    return [widened.get(written, written) for written in map(spelling, tokens)]


def _train_unknown_words(
    source_lines: Sequence[str],
    target_lines: Sequence[str],
    languages: tuple[str, str],
    options: TextOptions,
    aligner: Aligner | None,
) -> UnknownWords:
    terms = frozenset(options.terms)
    if aligner:
        step = len(source_lines) // _ALIGNED_SAMPLE + 1
        sample = prepare_corpus(
            source_lines[::step], target_lines[::step], *languages, replace(options, unknown_words=False)
        )
        terms |= linked_terms(sample.corpus, aligner(sample.corpus))
    split = Tokenizer(languages[0], terms=options.terms).split
    raw = (fold_width(tidy(line)) for line in source_lines[:: len(source_lines) // _RAW_SAMPLE + 1])
    return train(raw, lambda line: [token.lstrip(" ") for token in split(line)], terms=terms, cautious=True)


def _code(
    lines: tuple[Sequence[str], Sequence[str]],
    matcher_settings: tuple[tuple[str, str], TextOptions, UnknownWords | Path | None],
    workers: Workers,
    memory: int,
    progress: Progress,
) -> CodedCorpus:
    coded, runs = CodedCorpus(), shards(len(lines[0]), _SHARD_LINES)
    texts = (tuple(side[run.start : run.stop] for side in lines) for run in runs)
    processes = max(min(len(lines[0]) // _LINES_FOR_A_PROCESS, memory // _PROCESS_BYTES - 1), 1)
    with workers.sharing(make_matcher, *matcher_settings, processes=processes) as run_all:
        for run, shard in zip(runs, run_all(partial(code_shard, matcher_settings[1]), texts), strict=True):
            coded.add(shard, run.start)
            progress(run.stop, len(lines[0]))
    return coded


def prepare_corpus(
    source_lines: Sequence[str],
    target_lines: Sequence[str],
    source_language: str,
    target_language: str,
    options: TextOptions | None = None,
    *,
    aligner: Aligner | None = None,
    workers: Workers | None = None,
    scratch: Path | None = None,
    memory: int = 0,
    progress: Progress = silent,
) -> PreparedCorpus:
    """`workers` need a `scratch` folder that they can reach, and start as many processes as fit in `memory`."""
    options = options or TextOptions()
    languages = language_code(source_language), language_code(target_language)
    if len(source_lines) != len(target_lines):
        counts = f"{len(source_lines):,} source lines and {len(target_lines):,} target lines"
        raise HieroError(f"There are {counts}. Make line n of each belong to the same sentence.")
    finder = stored_finder = None
    if options.unknown_words and languages[0] == "zh" and len(source_lines) >= _FEWEST_FOR_SVM:
        finder = _train_unknown_words(source_lines, target_lines, languages, options, aligner)
        if scratch:
            finder.save(stored_finder := scratch / "unknown-words.bin")
    matcher_settings = languages, options, stored_finder or finder
    coded = _code((source_lines, target_lines), matcher_settings, workers or Workers(1), memory, progress)
    source, target, anchors = coded.source.rows, coded.target.rows, coded.anchors.rows
    keep, left_out = usable_pairs(source.lengths, target.lengths, options.max_words)
    notes = {
        "long pairs cut into clauses": coded.cut,
        "entities matched on both sides": len(anchors.values),
        "entities on the source side only, kept as words": coded.unmatched,
    }

    tokens = list(coded.target.ids)
    words = [lookup_form(token) for token in tokens]
    recaser = Recaser.train(target, _spellings(tokens, languages[1], target_lines), words)
    spacer = Spacer.train(languages[1], target, words, [token[0] == " " for token in tokens])
    source, source_words = _recoded(source, keep, [lookup_form(token) for token in coded.source.ids])
    target, target_words = _recoded(target, keep, words)
    matcher = make_matcher(languages, options, finder)
    text = TextPipeline(
        matcher.source,
        matcher.target,
        options,
        source_words,
        capped(source.tally(len(source_words))),
        frozenset(filter(is_anchored, [*source_words, *target_words]) if options.entities else ()),
        Frames(builtin_frames(*languages) if options.claim_frames else ""),
        recaser,
        spacer,
    )
    corpus = ParallelCorpus(source, target, source_words, target_words)
    notes = {note: count for note, count in notes.items() if count}
    return PreparedCorpus(corpus, coded.lines.array[keep], left_out, notes, text, anchors.select(keep))
