"""Raw pairs to token ids, a shard at a time, so that any process can do one."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.pieces import GrowingArray, GrowingRagged
from hiero.core.ragged import Ragged
from hiero.text.clauses import clause_pairs
from hiero.text.languages import abbreviations_of
from hiero.text.normalize import fold_width, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import Matcher
from hiero.text.tokenizer import Tokenizer
from unk.model import UnknownWords


def make_matcher(languages: tuple[str, str], options: TextOptions, finder: UnknownWords | Path | None) -> Matcher:
    if isinstance(finder, Path):
        finder = UnknownWords.load(finder)
    source = Tokenizer(languages[0], abbreviations_of(languages[0]), options.terms, finder)
    return Matcher(source, Tokenizer(languages[1], abbreviations_of(languages[1])), options.entities)


class _ShardSide:
    """Coded by token, so that all other work is done once for each distinct token."""

    def __init__(self) -> None:
        self.ids: defaultdict[str, int] = defaultdict(count().__next__)
        self.values, self.offsets = array("i"), array("q", [0])

    def add(self, tokens: list[str]) -> None:
        self.values.extend(map(self.ids.__getitem__, tokens))
        self.offsets.append(len(self.values))

    def result(self) -> tuple[Ragged, list[str]]:
        return Ragged(np.frombuffer(self.values, np.int32), np.frombuffer(self.offsets, np.int64)), list(self.ids)


class CodedShard(NamedTuple):
    source: tuple[Ragged, list[str]]  # the sentences, and the tokens that their ids stand for
    target: tuple[Ragged, list[str]]
    lines: NDArray[np.int64]  # of each pair, within the shard
    anchors: Ragged
    cut: int  # lines that became several pairs
    unmatched: int  # entities


def code_shard(options: TextOptions, matcher: Matcher, lines: tuple[Sequence[str], Sequence[str]]) -> CodedShard:
    sources, targets, numbers = _ShardSide(), _ShardSide(), []
    partners = []
    cut = unmatched = 0
    for number, (source, target) in enumerate(zip(*lines, strict=True)):
        texts = fold_width(tidy(source)), fold_width(tidy(target))
        pairs = [matcher.pair(*texts)]
        if options.clauses:
            pairs = clause_pairs(matcher, *texts, pairs[0], options.max_words)
            cut += len(pairs) > 1
        for pair in pairs:
            sources.add(pair.source)
            targets.add(pair.target)
            numbers.append(number)
            partners.append(tuple(pair.partners))
            unmatched += pair.unmatched
    anchors = Ragged.from_rows(partners, 2)
    return CodedShard(sources.result(), targets.result(), np.array(numbers, np.int64), anchors, cut, unmatched)


class CodedSide(GrowingRagged):
    """Ids are in order of first appearance, however the corpus was cut into shards."""

    def __init__(self) -> None:
        super().__init__()
        self.ids: defaultdict[str, int] = defaultdict(count().__next__)

    def add(self, sentences: Ragged, tokens: list[str]) -> None:
        ids = np.fromiter(map(self.ids.__getitem__, tokens), np.int32, len(tokens))
        self.extend(Ragged(ids[sentences.values], sentences.offsets))


class CodedCorpus:
    def __init__(self) -> None:
        self.source, self.target = CodedSide(), CodedSide()
        self.lines, self.anchors = GrowingArray(np.int64), GrowingRagged(2)
        self.cut = self.unmatched = 0

    def add(self, shard: CodedShard, first_line: int) -> None:
        self.source.add(*shard.source)
        self.target.add(*shard.target)
        self.lines.extend(shard.lines + first_line)
        self.anchors.extend(shard.anchors)
        self.cut += shard.cut
        self.unmatched += shard.unmatched
