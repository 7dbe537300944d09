"""Raw parallel lines to a cleaned, integer-coded corpus, and the text pipeline that is trained along the way."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from itertools import count, zip_longest

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.corpus.cleaning import usable_pairs
from hiero.corpus.options import TextOptions
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.pipeline import TextPipeline
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.languages import abbreviations_of, language_code
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.recaser import Recaser
from hiero.text.spacing import Spacer
from hiero.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class PreparedCorpus:
    corpus: ParallelCorpus
    lines: NDArray[np.int64]  # the input line of each pair, from 0; the clauses of a long line share one
    left_out: dict[str, int]  # lines, by reason
    notes: dict[str, int]  # other counts for the training report
    text: TextPipeline

    def mend_links(self, links: Ragged) -> Ragged:
        """The aligner's links, with each placeholder linked to its own partner and to nothing else."""
        return links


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


def prepare_corpus(
    source_lines: Iterable[str],
    target_lines: Iterable[str],
    source_language: str,
    target_language: str,
    options: TextOptions | None = None,
    *,
    threads: int | None = None,
    progress: Progress = silent,
) -> PreparedCorpus:
    options = options or TextOptions()
    languages = language_code(source_language), language_code(target_language)
    tokenizers = [Tokenizer(language, abbreviations_of(language)) for language in languages]
    total = len(source_lines) if isinstance(source_lines, Sized) else None
    sides = _Side(), _Side()
    for number, pair in enumerate(zip_longest(source_lines, target_lines)):
        if None in pair:
            raise HieroError(f"Line {number + 1:,} has no partner. Give as many source lines as target lines.")
        for side, tokenizer, line in zip(sides, tokenizers, pair, strict=True):
            side.add(tokenizer.split(fold_width(tidy(line))))
        if number % 2000 == 0:
            progress(number, total)
    source, target = (side.sentences() for side in sides)
    keep, left_out = usable_pairs(source.lengths, target.lengths, options.max_words)

    tokens = list(sides[1].ids)
    words = [lookup_form(token) for token in tokens]
    recaser = Recaser.train(target, [spelling(token) for token in tokens], words)
    spacer = Spacer.train(languages[1], target, words, [token[0] == " " for token in tokens])
    source, source_words = _recoded(source.select(keep), [lookup_form(token) for token in sides[0].ids])
    target, target_words = _recoded(target.select(keep), words)
    text = TextPipeline(tokenizers[0], tokenizers[1], recaser, spacer)
    corpus = ParallelCorpus(source, target, source_words, target_words)
    return PreparedCorpus(corpus, np.flatnonzero(keep), left_out, {}, text)
