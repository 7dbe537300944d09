"""Latin letters for a Chinese or Japanese word that has no translation: pinyin, or Hepburn without length marks."""

import re

from hiero.text.segmenters import MeCab

_KANA = re.compile("[ぁ-ゟァ-ヿ]+")
# anyascii spells each kana alone. These join them: キャ is kya, シャ sha, ッ doubles, and long vowels are short.
_SMALL = {
    "ャ": "Ya",
    "ュ": "Yu",
    "ョ": "Yo",
    "ァ": "A",
    "ィ": "I",
    "ゥ": "U",
    "ェ": "E",
    "ォ": "O",
    "ッ": "Q",
    "ー": "",
}
_SMALL_KANA = str.maketrans(_SMALL | {chr(ord(kana) - 0x60): mark for kana, mark in _SMALL.items() if kana != "ー"})
_JOINS = [
    ("(?<=sh|ch)iY|(?<=j)iY", ""),
    ("iY", "y"),
    ("[aiueo](?=[AIUEO])", ""),
    ("Q(?=ch)", "t"),
    ("Q(.?)", r"\1\1"),
    ("o[ou]", "o"),
    ("uu", "u"),
]


class Romanizer:
    def __init__(self, language: str) -> None:
        self._mecab = MeCab() if language == "ja" else None

    def __call__(self, word: str) -> str:
        """In small letters. A character with no known reading stays as it is."""
        from anyascii import anyascii

        letters = []
        for part, reading in self._mecab.readings(word) if self._mecab else [(word, "")]:
            if reading or _KANA.fullmatch(part):
                part = anyascii((reading or part).translate(_SMALL_KANA))
                for pattern, replacement in _JOINS:
                    part = re.sub(pattern, replacement, part)
                letters.append(part)
            else:
                letters += (anyascii(character) or character for character in part)
        return "".join(filter(str.isalnum, "".join(letters).lower())) or word
