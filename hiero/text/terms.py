"""Finding where terms stand in a source line, by their characters and not by the segmenter's cuts."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from hiero.text.entities.entity import Entity
from hiero.text.languages import UNSPACED
from hiero.text.normalize import fold_width, lookup_form, tidy
from hiero.text.segmenters import Jieba, MeCab
from hiero.text.tokenizer import CJK, Tokenizer, has_cjk

WELL_KNOWN = 3  # sightings in training, below which a word may have no usable rule

_IDLE_SPACE = re.compile(f" (?=[{CJK}])|(?<=[{CJK}]) ")
_INSIDE_WORD = re.compile(rf"(?<=[^\W{CJK}])[^\W{CJK}]").match
_SAME_MARKS = str.maketrans("’‐‑İ", "'--I")  # İ is the one letter that grows in lower case
_SHORT_TERM_CHANCE = 1e-4  # that a word is a given term of two characters; each further one makes it far surer
_SURER = 100


class Term(NamedTuple):
    source: str
    forms: tuple[str, ...]  # its translations, as they are to be written
    learnt: bool = False  # from a correction, and not from the glossary


@dataclass(slots=True, kw_only=True)
class TermUse(Entity):
    """A term where it stands. Like any entity it is never cut, and is one token."""

    term: Term


def without_idle_spaces(text: str) -> str:
    """A space beside a Chinese or Japanese letter is a matter of taste."""
    return _IDLE_SPACE.sub("", text) if " " in text and not text.isascii() else text


def text_key(text: str) -> str:
    """Equal for two texts that differ only in the width of characters, or in spaces that mean nothing."""
    return without_idle_spaces(fold_width(tidy(text)))


def _folded(text: str) -> str:
    return text.translate(_SAME_MARKS).lower()


def _is_acronym(term: Term) -> bool:
    return term.source.isupper() and term.source.isascii()


class TermFinder:
    """`sightings` tells how often training saw a look-up form, among `word_count` words. Earlier terms win a tie."""

    def __init__(
        self, terms: Iterable[Term], tokenizer: Tokenizer, sightings: Callable[[str], int], word_count: int
    ) -> None:
        self._tokenizer, self._sightings, self._word_count = tokenizer, sightings, word_count + 1
        self._terms: dict[str, list[Term]] = {}
        self._lengths: dict[str, set[int]] = {}  # by first character
        for term in terms:
            if key := _folded(text_key(term.source)):
                self._terms.setdefault(key, []).append(term)
                self._lengths.setdefault(key[0], set()).add(len(key))

    def among(self, text: str, entities: list[Entity]) -> list[Entity]:
        """The entities of tidy, width-folded text, with its terms among them. A term replaces those inside it."""
        candidates = sorted(self._occurrences(text), key=lambda use: (use.term.learnt, use.start - use.end))
        if not candidates:
            return entities
        uncuttable = {place for entity in entities for place in range(entity.start + 1, entity.end)}
        taken = bytearray(len(text))
        for entity in entities:
            if entity.bounds or entity.kind in ("bound", "tag", "label"):
                taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
        cuts = _Cuts(text, self._tokenizer)
        uses: list[Entity] = []
        for use in candidates:
            free = not any(taken[use.start : use.end]) and uncuttable.isdisjoint((use.start, use.end))
            if free and self._stands_alone(use, cuts):
                taken[use.start : use.end] = b"\2" * (use.end - use.start)
                uses.append(use)
        return sorted([*uses, *(entity for entity in entities if taken[entity.start] != 2)], key=lambda e: e.start)

    def _occurrences(self, text: str) -> Iterator[TermUse]:
        idle = {match.start() for match in _IDLE_SPACE.finditer(text)} if " " in text else ()
        places = [place for place in range(len(text)) if place not in idle] if idle else range(len(text))
        folded = _folded(without_idle_spaces(text))
        for first, character in enumerate(folded):
            for length in self._lengths.get(character, ()):
                if first + length <= len(folded) and (terms := self._terms.get(folded[first : first + length])):
                    start, end = places[first], places[first + length - 1] + 1
                    written = text[start:end]
                    # CAN is not "can", and of "Apple" and "apple" the one that is written so comes first.
                    fitting = [term for term in terms if written.isupper() or not _is_acronym(term)]
                    if fitting and not _INSIDE_WORD(text, start) and not _INSIDE_WORD(text, end):
                        term = min(fitting, key=lambda term: (term.learnt, term.source != written))
                        yield TermUse("term", start, end, written, term=term)

    def _stands_alone(self, use: TermUse, cuts: "_Cuts") -> bool:
        if self._tokenizer.language not in UNSPACED or not has_cjk(use.text):
            return True
        before, words, after = cuts.round(use)
        if not before and not after:
            return True
        if len(words) == 1:
            sides = (
                (before[start:], after[:end])
                for start in range(max(len(before) - 8, 0), len(before) + 1)
                for end in range(min(len(after), 8) + 1)
            )
            return not any(self._is_word(left, use.text, right) for left, right in sides if left or right)
        # It cuts across the segmenter's words, as 和服 does in 和|服务 and 锂电池 in 含锂|电池: take the likelier.
        term = math.log(_SHORT_TERM_CHANCE) + (len(use.text) - 2) * math.log(_SURER)
        return term + self._likelihood([before, after]) > self._likelihood(words)

    def _is_word(self, before: str, term: str, after: str) -> bool:
        if self._sightings(lookup_form(text := before + term + after)) >= WELL_KNOWN:
            return True
        if len(term) > 1 and all(len(rest) > 1 and self._sightings(rest) for rest in (before, after) if rest):
            return False  # dictionaries list phrases too, such as 服务器发送
        if isinstance(segmenter := self._tokenizer.segmenter, MeCab):
            return [bool(reading) for _, reading in segmenter.readings(text)] == [True]
        return Jieba(guess_words=False)(text) == [text]

    def _likelihood(self, words: Sequence[str]) -> float:
        return sum(math.log((self._sightings(lookup_form(word)) + 0.5) / self._word_count) for word in words if word)


class _Cuts:
    """How the segmenter reads a text when it knows of no terms."""

    def __init__(self, text: str, tokenizer: Tokenizer) -> None:
        self._text, self._tokenizer = text, tokenizer

    @cached_property
    def _words(self) -> list[tuple[int, int]]:
        """The span of the word that each character is in."""
        tokens = self._tokenizer.split(self._text)
        ends = accumulate(map(len, tokens), initial=-1)
        next(ends)
        spans = ((end - len(token.lstrip(" ")), end) for token, end in zip(tokens, ends, strict=True))
        return [span for token, span in zip(tokens, spans, strict=True) for _ in token][1:]

    def round(self, use: TermUse) -> tuple[str, list[str], str]:
        """The words that a term touches, and what they hold before and after it."""
        spans = list(dict.fromkeys(self._words[use.start : use.end]))
        text = self._text
        return text[spans[0][0] : use.start], [text[start:end] for start, end in spans], text[use.end : spans[-1][1]]
