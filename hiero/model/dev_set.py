"""The sentences to tune on: choosing them, keeping them apart from the training text, and decoding them.

A model that has seen its dev sentences learns to trust long rules and the language model far too much.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.parallel import ordered_map
from hiero.core.progress import Progress
from hiero.corpus.pipeline import Sentence, TextPipeline
from hiero.decode import Decoder
from hiero.grammar.lattice import Lattice
from hiero.model.inputs import Bitext
from hiero.tune.bleu import sentence_statistics
from hiero.tune.scoring import bleu_tokeniser
from hiero.tune.tuner import Decoded

Pair = tuple[str, str]

FEWEST_SENTENCES = 20  # with fewer, tuning does more harm than good
MOST_SENTENCES = 2000
_HELD_OUT_SHARE = 0.1
_LONGEST_SOURCE = 1000  # characters
_NBEST_SIZE = 100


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


def split(candidates: Sequence[Pair], corpus: Bitext, monolingual: Sequence[str], seed: int) -> Split:
    """If only some dev pairs occur in the training text, drop them, and the model need not be built twice."""
    pairs = [pair for pair in candidates if all(map(str.strip, pair)) and len(pair[0]) <= _LONGEST_SOURCE]
    if len(pairs) > MOST_SENTENCES:
        pairs = [pairs[i] for i in np.sort(np.random.default_rng(seed).permutation(len(pairs))[:MOST_SENTENCES])]
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    hidden_pairs = _found_in(corpus.source.lines, sources) | _found_in(corpus.target.lines, targets)
    hidden_monolingual = _found_in(monolingual, targets)

    known = corpus.pairs(np.flatnonzero(hidden_pairs))
    known_targets = [target for _, target in known] + list(compress(monolingual, hidden_monolingual))
    seen = _found_in(sources, (source for source, _ in known)) | _found_in(targets, known_targets)
    if 4 * seen.sum() > len(pairs):
        return Split(pairs, hidden_pairs, hidden_monolingual)
    return Split(list(compress(pairs, ~seen)), np.zeros_like(hidden_pairs), np.zeros_like(hidden_monolingual))


class _Example(NamedTuple):
    sentence: Sentence
    lattice: Lattice
    reference: str  # in the decoder's words
    scored_reference: str  # in sacreBLEU's


class DevSet:
    def __init__(self, pairs: Iterable[Pair], text: TextPipeline) -> None:
        self.text, self.tokenise = text, bleu_tokeniser(text.target_language)
        # Placeholders are the only words with capitals, and each stands for about one token.
        self.recut = cache(lambda word: self.tokenise(word) if word == word.lower() else word)
        self.examples = []
        for source, target in pairs:
            sentence = text.read(source, whole=True)
            if sentence.pieces:
                reference = " ".join(text.target_words(target, sentence))
                self.examples.append(_Example(sentence, Lattice(sentence.pieces[0]), reference, self.tokenise(target)))

    def __len__(self) -> int:
        return len(self.examples)

    def decode(self, decoder: Decoder, threads: int | None, progress: Progress) -> list[Decoded]:
        lists = ordered_map(lambda example: decoder.nbest(example.lattice, _NBEST_SIZE), self.examples, threads)
        decoded = []
        for example, nbest in zip(self.examples, lists, strict=True):
            output = self.tokenise(self.text.write(example.sentence, [nbest.best]))
            statistics = sentence_statistics(nbest.texts, [example.reference], self.recut)
            decoded.append(
                Decoded(nbest.features, statistics, sentence_statistics([output], [example.scored_reference])[0])
            )
            progress(len(decoded), len(self))
        return decoded
