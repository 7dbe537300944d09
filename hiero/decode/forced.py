"""Forced decoding: the best derivations of a given translation, by exact search."""

from collections.abc import Mapping, Sequence

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode.decoder import Decoder, Input, NoTranslationError
from hiero.decode.feature import Scorer
from hiero.decode.features import Feature
from hiero.decode.part_scorer import PartScorer
from hiero.decode.translation import Translation

UNLIMITED = 1 << 63


class _PartOfTarget(Feature):
    """Forbids every phrase that is not a part of the target. With both markers, a part is the whole."""

    name = " forced"

    def __init__(
        self, target: Sequence[str], from_start: bool, to_end: bool, effort: int, stand_ins: Mapping[str, str] | None
    ) -> None:
        self.effort, self.stand_ins = effort, stand_ins or {}
        self.text = [SENTENCE_START] * from_start + list(target) + [SENTENCE_END] * to_end
        self.ignored = [SENTENCE_START] * (not from_start) + [SENTENCE_END] * (not to_end)

    def scorer(self) -> Scorer:
        return PartScorer(self.text, self.ignored, self.stand_ins, self.effort)


def force(decoder: Decoder, source: Input, target: Sequence[str], effort: int = UNLIMITED) -> Translation:
    """The best derivation of `target`. Raises NoTranslationError if the rules cannot reach it.

    After `effort` joins of two phrases, it gives up with TooHardError.
    """
    try:
        best = decoder.with_feature(_PartOfTarget(target, True, True, effort, None), 0, pop_limit=0).translate(source)
    except NoTranslationError:
        raise NoTranslationError("The rules cannot produce the given translation.") from None
    del best.features[_PartOfTarget.name]
    return best


def reachable_parts(
    decoder: Decoder,
    source: Input,
    target: Sequence[str],
    from_start: bool,
    to_end: bool,
    effort: int = UNLIMITED,
    stand_ins: Mapping[str, str] | None = None,
) -> dict[str, float]:
    """Each run of `target`'s words that the rules can make of the whole `source`, with its best score.

    A run may have a word of `stand_ins` in the place of the target's word that it maps to.
    """
    forcing = decoder.with_feature(_PartOfTarget(target, from_start, to_end, effort, stand_ins), 0, pop_limit=0)
    try:
        found = forcing.nbest(source, (len(target) + 1) ** 2, describe=0)
    except NoTranslationError:
        return {}
    return dict(zip(found.texts, found.scores.tolist(), strict=True))
