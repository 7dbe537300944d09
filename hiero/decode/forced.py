"""Forced decoding: the best derivations of a given translation."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode.decoder import Decoder, Input, NoTranslationError
from hiero.decode.features import PythonFeature
from hiero.decode.system import System
from hiero.decode.translation import Translation

_FEATURE = " forced"


class _Occurrences(NamedTuple):
    starts: frozenset[int]
    length: int


class _PartOfTarget(PythonFeature):
    """Forbids every phrase that is not a part of the target. With both markers, a part is the whole."""

    name = _FEATURE

    def __init__(self, target: Sequence[str]) -> None:
        self.starts: defaultdict[str, list[int]] = defaultdict(list)
        for position, word in enumerate([SENTENCE_START, *target, SENTENCE_END]):
            self.starts[word].append(position)

    @staticmethod
    def _scored(starts: frozenset[int], length: int) -> tuple[_Occurrences, float]:
        return (_Occurrences(starts, length), 0) if starts else (_Occurrences(starts, 0), -math.inf)

    def word(self, text: str) -> tuple[_Occurrences, float]:
        return self._scored(frozenset(self.starts.get(text, ())), 1)

    def join(self, first: _Occurrences, second: _Occurrences) -> tuple[_Occurrences, float]:
        starts = frozenset(start for start in first.starts if start + first.length in second.starts)
        return self._scored(starts, first.length + second.length)


def force(decoder: Decoder, source: Input, target: Sequence[str]) -> Translation:
    """The best derivation of `target`, by exact search. Raises NoTranslationError if the rules cannot reach it."""
    free = decoder.system
    system = System(
        free.tables, [_PartOfTarget(target), *free.features], free.word_penalty, free.goal_labels, free.arc_features
    )
    try:
        best = Decoder(system, weights=decoder.weights, pop_limit=0).translate(source)
    except NoTranslationError:
        raise NoTranslationError("The rules cannot produce the given translation.") from None
    del best.features[_FEATURE]
    return best
