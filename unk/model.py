"""The trained unknown-word finder."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from unk.candidates import FEATURE_COUNT, Line, Scorer
from unk.lexicon import Lexicon

_FORMAT = Format("unknown-word model", 1)


class Term(NamedTuple):
    word: str
    sightings: int
    score: float  # where it was first seen


def cuts_of(words: Iterable[str]) -> list[int]:
    return list(accumulate(map(len, words)))


def differences(cuts: list[int], others: list[int]) -> Iterator[tuple[int, list[int], list[int]]]:
    """Each stretch where two segmentations of a text differ: its start, and the cuts of each up to its end."""
    start = first = second = 0
    for end in sorted(set(cuts) & set(others)):
        stop, other_stop = cuts.index(end, first) + 1, others.index(end, second) + 1
        if stop - first > 1 or other_stop - second > 1:
            yield start, cuts[first:stop], others[second:other_stop]
        start, first, second = end, stop, other_stop


def rival_cuts(tokens: list[str], start: int, end: int) -> list[int]:
    """What a candidate is weighed against: the tokens in its span or, if it holds just one, that one's characters."""
    cuts = [cut for cut in cuts_of(tokens) if start < cut < end]
    return [*cuts, end] if cuts else list(range(start + 1, end + 1))


class UnknownWords:
    """Call it on jieba's tokens to get a better segmentation. Any number of threads may share it."""

    def __init__(
        self,
        lexicon: Lexicon,
        weights: NDArray[np.float32],
        mixed: bool,
        merge_bonus: float = 0.0,
        cautious: bool = False,
    ) -> None:
        self.lexicon, self.weights, self.mixed, self.merge_bonus = lexicon, weights, mixed, merge_bonus
        self.cautious = cautious
        self.terms: list[Term] = []  # those found in the training text
        self._scorer = Scorer(lexicon.keys, lexicon.rows.reshape(-1), weights, mixed, cautious)

    def __call__(self, tokens: list[str]) -> list[str]:
        return Line(self._scorer, tokens).best_words(self.merge_bonus)

    def score(self, tokens: list[str], start: int, end: int) -> float:
        """What making one word of the characters from `start` to `end` gains. Above 0, it is thought a word."""
        line, rivals = Line(self._scorer, tokens), rival_cuts(tokens, start, end)
        gain = self.weights[line.features(start, [end])].sum() - self.weights[line.features(start, rivals)].sum()
        return float(gain) + self.merge_bonus

    def find_terms(self, sentences: Iterable[list[str]]) -> list[Term]:
        """The words that it makes by joining across the tokens' edges, the most frequent first."""
        counts: Counter[str] = Counter()
        scores: dict[str, float] = {}
        for tokens in sentences:
            edges, start = set(cuts_of(tokens)), 0
            for word in self(tokens):
                if not edges.isdisjoint(range(start + 1, start + len(word))):
                    counts[word] += 1
                    if word not in scores:
                        scores[word] = round(self.score(tokens, start, start + len(word)), 2)
                start += len(word)
        return [Term(word, count, scores[word]) for word, count in counts.most_common()]

    def save(self, path: str | os.PathLike[str]) -> None:
        used = np.flatnonzero(self.weights)
        arrays = {**self.lexicon._asdict(), "features": used.astype(np.uint32), "weights": self.weights[used]}
        settings = {
            "mixed": self.mixed,
            "cautious": self.cautious,
            "merge_bonus": float(self.merge_bonus),
            "terms": self.terms,
        }
        write_arrays(path, _FORMAT, arrays, settings)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        stored = ArrayFile(path, _FORMAT)
        stored.verify()
        keys, weights = stored.array("keys", np.uint64), np.zeros(FEATURE_COUNT, np.float32)
        try:
            weights[stored.array("features", np.uint32)] = stored.array("weights", np.float32)
            lexicon = Lexicon(keys, stored.array("rows", np.uint8).reshape(len(keys), -1))
            model = cls(
                lexicon,
                weights,
                stored.setting("mixed", bool),
                stored.setting("merge_bonus", float),
                stored.setting("cautious", bool),
            )
            model.terms = [
                Term(str(word), int(count), float(score)) for word, count, score in stored.setting("terms", list)
            ]
        except (ValueError, IndexError, TypeError):
            raise DamagedFileError(path, "its tables disagree") from None
        return model
