"""Word links for a stored translation, which has none: they are borrowed from the decoder's translation."""

import re
from collections import Counter
from difflib import SequenceMatcher

from hiero.model.result import Link, Result
from hiero.text.spans import Span
from hiero.text.tokenizer import CJK

_WORDS = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\S").finditer


def _partners(ours: list[str], theirs: list[str]) -> dict[int, range]:
    """Words that are the same, also if they have moved, and short stretches that stand in each other's place."""
    edits = SequenceMatcher(None, ours, theirs, autojunk=len(theirs) > 1000).get_opcodes()
    partners = {
        first + step: range(other + step, other + step + 1)
        for kind, first, end, other, _ in edits
        for step in range(end - first)
        if kind == "equal"
    }
    taken = {place.start for place in partners.values()}
    free = {word: place for place, word in enumerate(theirs) if place not in taken}
    counts = Counter(word for place, word in enumerate(theirs) if place not in taken)
    for place, word in enumerate(ours):
        if place not in partners and counts[word] == 1:
            partners[place] = range(free[word], free[word] + 1)
            taken.add(free[word])
    for kind, first, end, other, other_end in edits:
        if kind == "replace" and max(end - first, other_end - other) <= 3 and taken.isdisjoint(range(other, other_end)):
            partners = dict.fromkeys(range(first, end), range(other, other_end)) | partners
    return partners


def borrowed_links(draft: Result, stored: str) -> list[Link]:
    """From the draft's source to `stored`."""
    ours, theirs = list(_WORDS(draft.text)), list(_WORDS(stored))
    partners = _partners(*([word[0].lower() for word in side] for side in (ours, theirs)))
    word_at = {place: number for number, word in enumerate(ours) for place in range(*word.span())}
    links = []
    for source, target in draft.links:
        numbers = [number for place in range(*target) for number in partners.get(word_at.get(place, -1), ())]
        if numbers:
            links.append(Link(source, Span(theirs[min(numbers)].start(), theirs[max(numbers)].end())))
    return links
