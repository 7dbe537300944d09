"""Word links that a user brings: reading them, and carrying them over from the user's tokens to ours."""

import os
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby, product
from typing import NamedTuple, Self

import numpy as np

from align import Gold
from hiero.core.errors import HieroError, InputError
from hiero.core.ragged import Ragged
from hiero.corpus.gold import read_gold_links
from hiero.corpus.links import read_links
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.prepare import PreparedCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath
from hiero.text.normalize import fold_width, lookup_form


def counterparts(theirs: Sequence[str], ours: Sequence[str]) -> list[list[int]]:
    """For each of their tokens, the positions of our tokens that cover the same text."""
    if theirs == ours:
        return [[position] for position in range(len(ours))]
    their_text, our_text = "".join(theirs), "".join(ours)
    their_owners, our_owners = ([i for i, token in enumerate(tokens) for _ in token] for tokens in (theirs, ours))
    blocks = [("equal", 0, len(their_text), 0, len(our_text))]
    if their_text != our_text:  # because of placeholders or escapes
        blocks = list(SequenceMatcher(None, their_text, our_text, autojunk=False).get_opcodes())
    found: list[set[int]] = [set() for _ in theirs]
    for kind, their_start, their_end, our_start, our_end in blocks:
        owners = their_owners[their_start:their_end], our_owners[our_start:our_end]
        for i, j in zip(*owners, strict=True) if kind == "equal" else product(*map(set, owners)):
            found[i].add(j)
    return [sorted(positions) for positions in found]


def _read_corpus(files: Sequence[StrPath], encoding: str) -> ParallelCorpus:
    if isinstance(files, str | os.PathLike) or len(files) != 3:
        raise HieroError("Give links as three files: the tokenised source, the tokenised target, and the links.")
    return ParallelCorpus.read(files[0], files[1], encoding)


class LinkedText(NamedTuple):
    path: StrPath  # of the links
    corpus: ParallelCorpus
    links: Ragged

    @classmethod
    def read(cls, files: Sequence[StrPath], encoding: str) -> Self:
        corpus = _read_corpus(files, encoding)
        return cls(files[2], corpus, read_links(files[2], corpus, encoding))

    def projected(self, prepared: PreparedCorpus) -> Ragged:
        """The links on the pairs of `prepared`, which was made from the same lines."""
        ours = prepared.corpus
        source = _Side(self.corpus.source, self.corpus.source_words, ours.source, ours.source_words)
        target = _Side(self.corpus.target, self.corpus.target_words, ours.target, ours.target_words)
        rows: list[list[tuple[int, int]]] = []
        strangers = []
        for line, group in groupby(range(len(ours)), key=prepared.lines.tolist().__getitem__):
            clauses = list(group)
            (source_places, alike), (target_places, _) = source.places(line, clauses), target.places(line, clauses)
            if not alike:
                strangers.append(line)
            found = {link for i, j in self.links[line].tolist() for link in product(source_places[i], target_places[j])}
            rows += [sorted((i, j) for (a, i), (b, j) in found if a == b == clause) for clause in clauses]
        if 2 * len(strangers) > len(rows):
            problem = "the links are for other text than this line of the corpus"
            raise InputError(self.path, strangers[0] + 1, problem, "Give the tokenised corpus, in the same order")
        return Ragged.from_rows(rows, 2)


class GoldLinks(NamedTuple):
    corpus: ParallelCorpus
    sure: Ragged
    possible: Ragged

    @classmethod
    def read(cls, files: Sequence[StrPath], encoding: str) -> Self:
        corpus = _read_corpus(files, encoding)
        return cls(corpus, *read_gold_links(files[2], corpus, encoding))

    def coded(self, source_words: Vocabulary, target_words: Vocabulary) -> Gold:
        """In the ids of these vocabularies, which grow. The words stay cut as their linker cut them."""

        def recoded(sentences: Ragged, theirs: Vocabulary, ours: Vocabulary) -> Ragged:
            ids = np.array([ours.add(word) for word in _lookup_forms(theirs)], np.int32)
            return Ragged(ids[sentences.values], sentences.offsets)

        source = recoded(self.corpus.source, self.corpus.source_words, source_words)
        target = recoded(self.corpus.target, self.corpus.target_words, target_words)
        return Gold(source, target, self.sure, self.possible)


def _lookup_forms(words: Vocabulary) -> list[str]:
    return [lookup_form(fold_width(word)) for word in words]


class _Side:
    def __init__(self, theirs: Ragged, their_words: Vocabulary, ours: Ragged, our_words: Vocabulary) -> None:
        self.theirs, self.their_words = theirs, _lookup_forms(their_words)
        self.ours, self.our_words = ours, _lookup_forms(our_words)

    def places(self, line: int, clauses: list[int]) -> tuple[list[list[tuple[int, int]]], bool]:
        """Each of their tokens' counterparts, as (our row, position), and whether the texts are mostly alike."""
        theirs = [self.their_words[word] for word in self.theirs[line].tolist()]
        ours = [self.our_words[word] for row in clauses for word in self.ours[row].tolist()]
        places = [(row, position) for row in clauses for position in range(len(self.ours[row]))]
        text = "".join(theirs)
        alike = 2 * sum(word in text for word in ours) > len(ours)
        return [[places[i] for i in found] for found in counterparts(theirs, ours)], alike
