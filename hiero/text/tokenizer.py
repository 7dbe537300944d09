"""Cutting a line into tokens, reversibly.

A token keeps the space before it, and the first token always has one, so the tokens join to `" " + text` (but for
the stand-ins of `normalize`). That is what lets spacing be learnt, and original characters be copied.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import pairwise

import regex

from hiero.text.languages import UNSPACED
from hiero.text.normalize import DASH, OPENING_DOUBLE, OPENING_SINGLE
from hiero.text.segmenters import default_segmenter

# Han characters and kana, with their iteration, voicing and length marks and variation selectors.
CJK = "々〆〇ぁ-ゟァ-ヺー-ヿㇰ-ㇿ㐀-䶿一-鿿豈-﫿\U00020000-\U000323af\U000e0100-\U000e01ef"
has_cjk = re.compile(f"[{CJK}]").search

Refiner = Callable[[list[str]], list[str]]

LETTER = rf"[\w\p{{No}}--[{CJK}]]"
_NUMBER = rf"(?:(?<![\w)\].%--[{CJK}]])[-+−±])?\d+(?:[.,]\d+)*(?:[%‰℃℉°]|{LETTER}+(?:/\p{{Latin}}+\d?)?)?"
_APOSTROPHES = {
    "en": r"(?<=\w)['’][sS]\b|\p{Latin}+['’](?:t|re|ve|ll|d|m)\b",
    **dict.fromkeys(("fr", "it", "ca"), r"\p{Latin}+['’](?=\p{Latin})"),
}
_SPACED_CHUNKS = re.compile(" ?[^ ]+").findall
_UNSPACED_CHUNKS = re.compile(f" ?(?:[{CJK}]+|[^ {CJK}]+)").findall
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 24, 200_000
_QUOTE_OR_DASH = re.compile("[\"']|- (?<= - )")
_BEFORE_OPENING = " ([{<=/-–—" + OPENING_DOUBLE + OPENING_SINGLE
_AFTER_CLOSING = " )]}>.,;:!?"


def mark_roles(text: str) -> str:
    """Tell opening straight quotes from closing ones, and dashes from hyphens. The text must start with a space."""
    if '"' not in text and "'" not in text and " - " not in text:
        return text
    characters = [*text, " "]
    is_open = {'"': False, "'": False}
    for match in _QUOTE_OR_DASH.finditer(text):
        place = match.start()
        before, mark, after = characters[place - 1 : place + 2]
        if mark == "-":
            characters[place] = DASH
            continue
        may_open, may_close = before in _BEFORE_OPENING, after in _AFTER_CLOSING
        if mark == "'" and before.isalnum() and after.isalnum() and not has_cjk(before + after):
            continue
        is_open[mark] = may_open if may_open != may_close else not is_open[mark]
        if is_open[mark]:
            characters[place] = OPENING_DOUBLE if mark == '"' else OPENING_SINGLE
    return "".join(characters[:-1])


class Tokenizer:
    """Words, numbers, dotted names and single signs. Runs of Chinese or Japanese go to the segmenter.

    Each of `terms` is one token wherever it stands. `refine` may then cut each stretch between spaces anew.
    """

    def __init__(
        self, language: str, abbreviations: Iterable[str] = (), terms: Iterable[str] = (), refine: Refiner | None = None
    ) -> None:
        self.language, self.refine = language, refine
        self.abbreviations, self.terms = sorted(abbreviations), sorted(terms)
        self.segmenter = default_segmenter(language)
        self._term_set = frozenset(self.terms)
        self._unspaced = language in UNSPACED
        self._chunks: dict[str, tuple[str, ...]] = {}
        self._split_at_terms = regex.compile(r"( ?\L<terms>)", terms=self.terms).split if self.terms else None

    @cached_property
    def _find(self) -> Callable[[str], list[str]]:
        kinds = [
            f"[{CJK}]+",
            _APOSTROPHES.get(self.language),
            r"(?:[\p{Latin}\p{Cyrillic}]\.){2,}(?!\w)",
            r"\L<abbreviations>\." if self.abbreviations else None,
            _NUMBER + rf"(?!{LETTER}|\.{LETTER})",
            rf"{LETTER}+(?:\.{LETTER}+)*",
            r"\(\)|\.{2,}|-{2,}|…+|—+|(?! )\X",
        ]
        lists = {"abbreviations": self.abbreviations} if self.abbreviations else {}
        return regex.compile(f" ?(?:{'|'.join(filter(None, kinds))})", regex.VERSION1, **lists).findall

    def split(self, text: str) -> list[str]:
        """The tokens of tidy, width-folded text."""
        return self.split_marked(mark_roles(" " + text))

    def split_marked(self, text: str) -> list[str]:
        return self.refined(self.split_unrefined(text))

    def split_unrefined(self, text: str) -> list[str]:
        if not self._split_at_terms:
            return self._split(text)
        parts = enumerate(self._split_at_terms(text))
        return [token for number, part in parts for token in ([part] if number % 2 else self._split(part))]

    def _split(self, text: str) -> list[str]:
        tokens: list[str] = []
        known = self._chunks.get
        for chunk in (_UNSPACED_CHUNKS if self._unspaced else _SPACED_CHUNKS)(text):
            tokens += known(chunk) or self._split_chunk(chunk)
        return tokens

    def _split_chunk(self, chunk: str) -> list[str]:
        """Most chunks come again and again, so short ones are remembered."""
        if self._unspaced and has_cjk(chunk[-1]):
            tokens = self.segmenter(chunk.lstrip(" "))
            tokens[0] = " " * (chunk[0] == " ") + tokens[0]
        else:
            tokens = self._find(chunk)
        if len(chunk) <= (_LONGEST_REMEMBERED // 4 if self._unspaced else _LONGEST_REMEMBERED):
            if len(self._chunks) >= _MOST_REMEMBERED:
                self._chunks.clear()
            self._chunks[chunk] = tuple(tokens)
        return tokens

    def refined(self, tokens: list[str]) -> list[str]:
        if not self.refine:
            return tokens
        fixed = (
            {place for place, token in enumerate(tokens) if token.lstrip(" ") in self._term_set}
            if self.terms
            else set()
        )
        starts = [place for place, token in enumerate(tokens) if token[0] == " " or not place]
        starts = sorted({*starts, *fixed, *(place + 1 for place in fixed)} - {len(tokens)})
        result: list[str] = []
        for start, end in pairwise([*starts, len(tokens)]):
            words = [tokens[start].lstrip(" "), *tokens[start + 1 : end]]
            if start not in fixed and has_cjk("".join(words)):
                words = self.refine(words)
            result += " " * (tokens[start][0] == " ") + words[0], *words[1:]
        return result
