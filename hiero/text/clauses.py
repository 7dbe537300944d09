"""Saving a training pair that is too long, by cutting both sides into clauses that match."""

from hiero.text.placeholders import Matcher, Pair
from hiero.text.sentences import COMMA, SEMICOLON, SENTENCE, boundaries, cut_at

_WILDEST_SHARE = 1.8  # how far a clause's share of its line may differ between the sides
_SLACK = 4  # words


def _fit(clauses: list[Pair], whole: Pair) -> bool:
    """Whether the clauses look like translations of each other: like in length, with no entity in the wrong one."""
    if sum(clause.unmatched for clause in clauses) > whole.unmatched:
        return False
    scale = len(whole.source) / max(len(whole.target), 1)
    ratios = ((len(clause.source) + _SLACK) / (scale * len(clause.target) + _SLACK) for clause in clauses)
    return all(1 / _WILDEST_SHARE < ratio < _WILDEST_SHARE for ratio in ratios)


def clause_pairs(matcher: Matcher, source: str, target: str, whole: Pair, max_words: int) -> list[Pair]:
    """The pair cut at the strongest marks that both sides have equally many of. It stays whole if there are none."""
    if max(len(whole.source), len(whole.target)) <= max_words:
        return [whole]
    source_places = boundaries(source, matcher.recogniser.find(source), matcher.source.abbreviations)
    target_places = boundaries(target, matcher.target_recogniser.find(target), matcher.target.abbreviations)
    for strength in (SENTENCE, SEMICOLON, COMMA):
        source_cuts, target_cuts = (
            [end for end, kind in places if kind <= strength] for places in (source_places, target_places)
        )
        if source_cuts and len(source_cuts) == len(target_cuts):
            texts = list(zip(cut_at(source, source_cuts), cut_at(target, target_cuts), strict=True))
            clauses = [matcher.pair(*pair) for pair in texts]
            if _fit(clauses, whole):
                nested = (
                    clause_pairs(matcher, *pair, clause, max_words) for pair, clause in zip(texts, clauses, strict=True)
                )
                return [clause for group in nested for clause in group]
    return [whole]
