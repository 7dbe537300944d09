"""Raw parallel lines to a cleaned, integer-coded corpus, and the text pipeline that is trained along the way."""

import string
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged, offsets_of
from hiero.corpus.cleaning import usable_pairs
from hiero.corpus.linked_terms import linked_terms
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.pipeline import TextPipeline
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.clauses import clause_pairs
from hiero.text.frames import Frames, builtin_frames
from hiero.text.languages import UNSPACED, abbreviations_of, language_code
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import Matcher, is_anchored
from hiero.text.recaser import Recaser
from hiero.text.spacing import Spacer
from hiero.text.tokenizer import Tokenizer
from unk.model import UnknownWords
from unk.training import train

Aligner = Callable[[ParallelCorpus], Ragged]

_WIDTH_SAMPLE = 20_000  # lines
_ALIGNED_SAMPLE = 15_000
_FEWEST_FOR_SVM = 2000  # in less text, nearly every word is rare


@dataclass(frozen=True)
class PreparedCorpus:
    corpus: ParallelCorpus
    lines: NDArray[np.int64]  # the input line of each pair, from 0; the clauses of a long line share one
    left_out: dict[str, int]  # pairs, by reason
    notes: dict[str, int]  # other counts for the training report
    text: TextPipeline
    anchors: Ragged  # for each pair, the links between its placeholders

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


class _Side:
    """One side of a corpus, coded by token, so that all other work is done once for each distinct token."""

    def __init__(self) -> None:
        self.ids: defaultdict[str, int] = defaultdict(count().__next__)
        self.values, self.offsets = array("i"), array("q", [0])

    def add(self, tokens: list[str]) -> None:
        self.values.extend(map(self.ids.__getitem__, tokens))
        self.offsets.append(len(self.values))

    def sentences(self) -> Ragged:
        return Ragged(np.frombuffer(self.values, np.int32), np.frombuffer(self.offsets, np.int64))


def _recoded(sentences: Ragged, words: list[str]) -> tuple[Ragged, Vocabulary]:
    """The sentences in the ids of a vocabulary that has just their words."""
    vocabulary = Vocabulary()
    ids = np.zeros(len(words), np.int32)
    for token in np.flatnonzero(np.bincount(sentences.values)).tolist():
        ids[token] = vocabulary.add(words[token])
    return Ragged(ids[sentences.values], sentences.offsets), vocabulary


def _spellings(tokens: list[str], language: str, lines: Sequence[str]) -> list[str]:
    """Each token's spelling. Chinese and Japanese punctuation gets back the width that it mostly has in `lines`."""
    widened = {}
    if language in UNSPACED:
        sample = "".join(lines[:: len(lines) // _WIDTH_SAMPLE + 1])
        forms = {mark: chr(ord(mark) + 0xFEE0) for mark in string.punctuation}
        widened = {mark: wide for mark, wide in forms.items() if sample.count(wide) > sample.count(mark)}
    return [widened.get(written, written) for written in map(spelling, tokens)]


def _train_unknown_words(
    source_lines: list[str],
    target_lines: list[str],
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
    raw = (fold_width(tidy(line)) for line in source_lines)
    return train(raw, lambda line: [token.lstrip(" ") for token in split(line)], terms=terms, cautious=True)


def prepare_corpus(
    source_lines: Iterable[str],
    target_lines: Iterable[str],
    source_language: str,
    target_language: str,
    options: TextOptions | None = None,
    *,
    aligner: Aligner | None = None,
    threads: int | None = None,
    progress: Progress = silent,
) -> PreparedCorpus:
    options = options or TextOptions()
    languages = language_code(source_language), language_code(target_language)
    source_lines, target_lines = list(source_lines), list(target_lines)
    if len(source_lines) != len(target_lines):
        counts = f"{len(source_lines):,} source lines and {len(target_lines):,} target lines"
        raise HieroError(f"There are {counts}. Make line n of each belong to the same sentence.")
    finder = None
    if options.unknown_words and languages[0] == "zh" and len(source_lines) >= _FEWEST_FOR_SVM:
        finder = _train_unknown_words(source_lines, target_lines, languages, options, aligner)
    source_tokenizer = Tokenizer(languages[0], abbreviations_of(languages[0]), options.terms, finder)
    target_tokenizer = Tokenizer(languages[1], abbreviations_of(languages[1]))
    matcher = Matcher(source_tokenizer, target_tokenizer, options.entities)

    sources, targets, lines = _Side(), _Side(), array("q")
    partners: list[tuple[tuple[int, int], ...]] = []
    cut = unmatched = 0
    for number, raw in enumerate(zip(source_lines, target_lines, strict=True)):
        texts = fold_width(tidy(raw[0])), fold_width(tidy(raw[1]))
        pairs = [matcher.pair(*texts)]
        if options.clauses:
            pairs = clause_pairs(matcher, *texts, pairs[0], options.max_words)
            cut += len(pairs) > 1
        for pair in pairs:
            sources.add(pair.source)
            targets.add(pair.target)
            lines.append(number)
            partners.append(tuple(pair.partners))
            unmatched += pair.unmatched
        if number % 2000 == 0:
            progress(number, len(source_lines))
    source, target = sources.sentences(), targets.sentences()
    keep, left_out = usable_pairs(source.lengths, target.lengths, options.max_words)
    anchors = Ragged.from_rows(partners, 2)
    notes = {
        "long pairs cut into clauses": cut,
        "entities matched on both sides": len(anchors.values),
        "entities on the source side only, kept as words": unmatched,
    }

    tokens = list(targets.ids)
    words = [lookup_form(token) for token in tokens]
    recaser = Recaser.train(target, _spellings(tokens, languages[1], target_lines), words)
    spacer = Spacer.train(languages[1], target, words, [token[0] == " " for token in tokens])
    source, source_words = _recoded(source.select(keep), [lookup_form(token) for token in sources.ids])
    target, target_words = _recoded(target.select(keep), words)
    text = TextPipeline(
        source_tokenizer,
        target_tokenizer,
        options,
        source_words,
        np.bincount(source.values, minlength=len(source_words)).astype(np.int32),
        frozenset(filter(is_anchored, [*source_words, *target_words]) if options.entities else ()),
        Frames(builtin_frames(*languages) if options.claim_frames else ""),
        recaser,
        spacer,
    )
    corpus = ParallelCorpus(source, target, source_words, target_words)
    notes = {note: count for note, count in notes.items() if count}
    return PreparedCorpus(corpus, np.frombuffer(lines, np.int64)[keep], left_out, notes, text, anchors.select(keep))
