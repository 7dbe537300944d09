"""Cutting a line into tokens, reversibly.

A token keeps the space before it, and the first token always has one, so the tokens join to `" " + text` (but for
the stand-ins of `normalize`). That is what lets spacing be learnt, and original characters be copied.
"""

import re
from collections.abc import Iterable

import regex

from hiero.text.languages import UNSPACED
from hiero.text.normalize import DASH, OPENING_DOUBLE, OPENING_SINGLE
from hiero.text.segmenters import Segmenter, default_segmenter

# Han characters and kana, with their iteration, voicing and length marks and variation selectors.
CJK = "々〆〇ぁ-ゟァ-ヺー-ヿㇰ-ㇿ㐀-䶿一-鿿豈-﫿\U00020000-\U000323af\U000e0100-\U000e01ef"
has_cjk = re.compile(f"[{CJK}]").search

LETTER = rf"[\w\p{{No}}--[{CJK}]]"
_NUMBER = rf"(?:(?<![\w)\].%--[{CJK}]])[-+−±])?\d+(?:[.,]\d+)*(?:[%‰℃℉°]|{LETTER}+(?:/\p{{Latin}}+\d?)?)?"
_APOSTROPHES = {
    "en": r"(?<=\w)['’][sS]\b|\p{Latin}+['’](?:t|re|ve|ll|d|m)\b",
    **dict.fromkeys(("fr", "it", "ca"), r"\p{Latin}+['’](?=\p{Latin})"),
}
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
    """Words, numbers, dotted names and single signs. Runs of Chinese or Japanese go to the segmenter."""

    def __init__(self, language: str, abbreviations: Iterable[str] = (), segmenter: Segmenter | None = None) -> None:
        self.language = language
        self.abbreviations = sorted(abbreviations)
        self.segmenter = segmenter or default_segmenter(language)
        kinds = [
            r"[A-Za-z]++(?=[ ,)]|$)",  # most words, without trying the rest
            f"[{CJK}]+",
            _APOSTROPHES.get(language),
            r"(?:[\p{Latin}\p{Cyrillic}]\.){2,}(?!\w)",
            r"\L<abbreviations>\.(?= ?\w)" if self.abbreviations else None,
            _NUMBER + rf"(?!{LETTER}|\.{LETTER})",
            rf"{LETTER}+(?:\.{LETTER}+)*",
            r"\(\)|\.{2,}|-{2,}|…+|—+|(?! )\X",
        ]
        lists = {"abbreviations": self.abbreviations} if self.abbreviations else {}
        self._find = regex.compile(f" ?(?:{'|'.join(filter(None, kinds))})", regex.VERSION1, **lists).findall

    def split(self, text: str) -> list[str]:
        """The tokens of tidy, width-folded text."""
        return self.split_marked(mark_roles(" " + text))

    def split_marked(self, text: str) -> list[str]:
        tokens: list[str] = self._find(text)
        if self.language not in UNSPACED:
            return tokens
        words = []
        for token in tokens:
            if len(token) == 1 or token[-1] < "々" or not has_cjk(token):
                words.append(token)
            elif token[0] == " ":
                first, *others = self.segmenter(token[1:])
                words += " " + first, *others
            else:
                words += self.segmenter(token)
        return words
