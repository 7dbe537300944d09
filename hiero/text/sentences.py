"""Where a line can be cut: at the ends of sentences and of clauses, never inside an entity or brackets."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from hiero.text.entities.entity import Entity

SENTENCE, SEMICOLON, COMMA = range(3)  # the strength of a boundary, strongest first

_MARK = re.compile(r"""[(\[「『]|[)\]」』]|(?:[。!?]+|\.(?=["”’)]* ))["”’)」』]*|[;:,、]""")
_LAST_WORD = re.compile(r"[\w.]+$")
_LONGEST_ASIDE = 200  # characters; a bracket that stays open for longer is taken to be a stray one


def boundaries(text: str, entities: Sequence[Entity], abbreviations: Collection[str]) -> list[tuple[int, int]]:
    """The offset after each closing mark of tidy, width-folded text, with its strength. The line's end is none."""
    inside = bytearray(len(text))
    for entity in entities:
        inside[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
    found: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _MARK.finditer(text):
        start, end = match.span()
        mark = match[0]
        if inside[start]:
            continue
        if mark in "([「『":
            opened.append(start)
            continue
        del opened[max(len(opened) - sum(map(mark.count, ")]」』")), 0) :]
        if mark in ")]」』" or end == len(text) or (opened and start - opened[-1] < _LONGEST_ASIDE):
            continue
        if mark in ";:,、":
            found.append((end, SEMICOLON if mark == ";" else COMMA))
        elif inside[start - 1] and inside[end] and mark != "。":
            continue  # 1?5, where a dash was mangled
        elif _ends_sentence(text, start, end, abbreviations, bool(inside[start - 1])):
            found.append((end, SENTENCE))
    return found


def _ends_sentence(text: str, start: int, end: int, abbreviations: Collection[str], after_entity: bool) -> bool:
    following = text[end : end + 2].lstrip()[:1]
    if text[start] == "。":
        return text[end - 1] not in "」』)" or following not in "とのをはがで"  # 「…。」と述べた
    if following.islower():
        return False
    word = _LAST_WORD.search(text, max(start - 20, 0), start) if text[start] == "." else None
    if not word or after_entity:
        return True
    # An initial, or letters with stops between them: J. Smith, U.S. Patent.
    return not (word[0] in abbreviations or re.fullmatch(r"(?:[^\W\d]\.)*[^\W\d]", word[0]))


def cut_at(text: str, offsets: Sequence[int]) -> list[str]:
    return [text[start:end].strip() for start, end in pairwise([0, *offsets, len(text)])]


def balanced_cuts(start: int, end: int, places: Sequence[tuple[int, int]], longest: int) -> list[int]:
    """Cuts among `places` (position, strength) that leave no part over `longest`, as far as they allow.

    Each is the strongest boundary that keeps its part short enough without making it tiny.
    """
    cuts, first = [], 0
    while end - start > longest:
        while first < len(places) and places[first][0] <= start:
            first += 1
        last = first
        while last < len(places) and places[last][0] <= start + longest:
            last += 1
        window = places[first : max(last, first + 1)]
        if not window or window[0][0] >= end:
            break
        start = min(window, key=lambda place: (place[0] - start < longest // 8, place[1], -place[0]))[0]
        cuts.append(start)
    return cuts
