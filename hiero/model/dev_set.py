"""The sentences to tune on: choosing them, and keeping them apart from the training text.

A model that has seen its dev sentences learns to trust long rules and the language model far too much.
"""

import os
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.parallel import check_same_length
from hiero.model.inputs import Bitext, Corpus, Text, TextSource

Pair = tuple[str, ...]  # a source and its references; all but the first of those may be blank

FEWEST_SENTENCES = 20  # with fewer, tuning does more harm than good
MOST_SENTENCES = 2000
_FEWEST_AFTER_THINNING = 500
_HELD_OUT_SHARE = 0.1
_LONGEST_SOURCE, _LONGEST_LINE = 1000, 10_000  # characters


def read_pairs(dev: Corpus, references: Sequence[TextSource], languages: Sequence[str], encoding: str) -> list[Pair]:
    """`references` are further translations of the source side."""
    if isinstance(references, str | os.PathLike):
        references = [references]
    source, target = Bitext.read(dev, "dev set", languages, encoding)
    columns, count = [source.lines, target.lines], len(source.lines)
    for reference in references:
        text = Text.read(reference, "a further reference", encoding)
        text.check_language(languages[1])
        columns.append(text.lines if any(map(str.strip, text.lines[count:])) else text.lines[:count])
        check_same_length((source.name, count), (text.name, len(columns[-1])))
    return list(zip(*columns, strict=True))


def held_out_lines(usable: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Runs of neighbouring lines. Single ones would be too easy, with the rest of their document in the model."""
    count = min(int(len(usable) * _HELD_OUT_SHARE), MOST_SENTENCES)
    runs = np.array_split(usable, len(usable) // max(count // 50, 1))
    return np.sort(np.concatenate([runs[run] for run in np.random.default_rng(seed).permutation(len(runs))])[:count])


def _keys(lines: Iterable[str]) -> Iterable[str]:
    return (line.strip().lower().replace(" ", "") for line in lines)


def _found_in(lines: Iterable[str], others: Iterable[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(set(_keys(others)).__contains__, _keys(lines)), bool)


class Split(NamedTuple):
    """Pairs to tune on, and masks of the training lines that must be hidden meanwhile."""

    pairs: list[Pair]
    hidden_pairs: NDArray[np.bool_]
    hidden_monolingual: NDArray[np.bool_]


def usable_pairs(candidates: Iterable[Pair], seed: int) -> list[Pair]:
    pairs = [pair for pair in candidates if all(map(str.strip, pair[:2])) and max(map(len, pair)) <= _LONGEST_LINE]
    pairs = [pair for pair in pairs if len(pair[0]) <= _LONGEST_SOURCE]
    return [pairs[i] for i in np.sort(np.random.default_rng(seed).permutation(len(pairs))[:MOST_SENTENCES])]


def thinned(pairs: Sequence[Pair], size: int) -> list[Pair]:
    """Evenly spaced pairs with about `size` bytes of first references, since tuning's time goes by length."""
    share = size / sum(len(pair[1].encode(errors="replace")) for pair in pairs)
    count = min(max(int(share * len(pairs)), _FEWEST_AFTER_THINNING), len(pairs))
    return [pairs[number * len(pairs) // count] for number in range(count)]


def split(candidates: Sequence[Pair], corpus: Bitext, monolingual: Sequence[str], seed: int) -> Split:
    """If only some dev pairs occur in the training text, drop them, and the model need not be built twice."""
    pairs = usable_pairs(candidates, seed)
    sources, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    hidden_pairs = _found_in(corpus.source.lines, sources) | _found_in(corpus.target.lines, targets)
    hidden_monolingual = _found_in(monolingual, targets)

    known = corpus.pairs(np.flatnonzero(hidden_pairs))
    known_targets = [target for _, target in known] + list(compress(monolingual, hidden_monolingual))
    seen = _found_in(sources, (source for source, _ in known)) | _found_in(targets, known_targets)
    if 4 * seen.sum() > len(pairs):
        return Split(pairs, hidden_pairs, hidden_monolingual)
    return Split(list(compress(pairs, ~seen)), np.zeros_like(hidden_pairs), np.zeros_like(hidden_monolingual))
