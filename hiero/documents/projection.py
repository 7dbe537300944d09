"""Carrying marks along word links: each character of a translation gets the marks of what it translates."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from hiero.documents.masking import Copy
from hiero.model.result import Link
from hiero.text.normalize import fold_width
from hiero.text.tokenizer import has_cjk

Cover = frozenset[int]  # the numbers of the marks on a character
_LONGEST_COMPARED = 1000  # characters
_WORD_BEFORE = re.compile(r"\w+ $").search


class Source(NamedTuple):
    text: str
    shown: str  # as the translator saw it
    covers: Sequence[Cover]
    literal: Cover  # the marks that belong to their very characters: scripts and objects


class Target(NamedTuple):
    text: str
    sentences: Sequence[Link]
    links: Sequence[Link]
    copies: Sequence[Copy]


def _same_characters(source: str, target: str) -> Iterator[tuple[int, int]]:
    source, target = fold_width(source), fold_width(target)
    if (start := target.find(source)) >= 0:
        blocks = [(0, start, len(source))]
    elif max(len(source), len(target)) <= _LONGEST_COMPARED:
        blocks = list(SequenceMatcher(None, source, target, autojunk=False).get_matching_blocks())
    else:
        blocks = []
    return ((ours + step, theirs + step) for ours, theirs, size in blocks for step in range(size))


def project(source: Source, target: Target) -> tuple[str, list[Cover]]:
    """The translation, with raised digits lowered again where they have their mark, and each character's cover."""
    characters = list(target.text)
    covers: list[Cover | None] = [None] * len(characters)
    exact: dict[int, int] = {}  # a character of the target, and the one of the source that it repeats
    for link in target.links:
        cover, copied = _along(link, source, link.target.of(target.text))
        exact |= copied
        for place in range(*link.target):
            covers[place] = cover | (covers[place] or cover)
    for ours, start in target.copies:
        exact |= {start + step: place for step, place in enumerate(range(*ours))}
    for place, original in exact.items():
        covers[place] = source.covers[original]
        if source.shown[original] != source.text[original]:
            characters[place] = fold_width(source.text[original])
    _cover_counted_words(source, target, covers)
    whole = [frozenset[int]()] * len(characters)
    for ours, theirs in target.sentences:
        inked = {source.covers[place] for place in range(*ours) if not source.text[place].isspace()}
        everywhere = frozenset.intersection(*inked).difference(source.literal) if inked else frozenset()
        whole[theirs.start : theirs.end] = [everywhere] * (theirs.end - theirs.start)
        for edge in (theirs.start, theirs.end - 1) if theirs.end > theirs.start else ():
            covers[edge] = covers[edge] or everywhere
    return "".join(characters), [own | more for own, more in zip(_filled(covers, source.literal), whole, strict=True)]


def _along(link: Link, source: Source, translated: str) -> tuple[Cover, dict[int, int]]:
    """The cover of a translated word, and those of its characters that repeat the source's and so have their own."""
    ours, theirs = link
    kinds = set(source.covers[ours.start : ours.end]) or {frozenset()}
    every, some = frozenset.intersection(*kinds).difference(source.literal), frozenset.union(*kinds)
    written = ours.of(source.shown)
    if every == some or not (written == translated or any(map(str.isdigit, written)) or some & source.literal):
        return some, {}
    copied = {theirs.start + j: ours.start + i for i, j in _same_characters(written, translated)}
    if has_cjk(written):  # 2019年<b>3月</b> has no digit left to be bold
        every |= some.difference(source.literal, *(source.covers[place] for place in copied.values()))
    return every, copied


def _cover_counted_words(source: Source, target: Target, covers: list[Cover | None]) -> None:
    """The words of a claim's frame have no links, but a mark on 权利要求1 belongs on "claim" too."""
    linked = {place for ours, _ in target.links for place in range(*ours)}
    for ours, theirs in target.links:
        before = ours.start - 1 - source.text.endswith(" ", 0, ours.start)
        if before < 0 or before in linked or not (source.text[before].isalpha() and source.text[ours.start].isdigit()):
            continue
        word = _WORD_BEFORE(target.text, max(theirs.start - 30, 0), theirs.start)
        if word and covers[word.start()] is None:
            shared = (source.covers[before] & source.covers[ours.start]) - source.literal
            covers[word.start() : word.end()] = [shared] * len(word[0])


def _filled(covers: Sequence[Cover | None], literal: Cover) -> list[Cover]:
    """Spaces and words with no link get what their two neighbours share."""
    filled: list[Cover] = []
    for cover, run in groupby(covers):
        size = len(list(run))
        if cover is None:
            following = covers[len(filled) + size] if len(filled) + size < len(covers) else None
            cover = (filled[-1] & following).difference(literal) if filled and following else frozenset()
        filled += [cover] * size
    return filled
