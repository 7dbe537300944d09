"""What the spelling of a word says about its translations: its stem, its characters, and the letters it sounds like."""

import re
import unicodedata
from functools import cache

import numpy as np
from numpy.typing import NDArray

_IDEOGRAPH = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]")
_KANA = re.compile("[\u3041-\u30ff]")
_MARKS = re.compile("[\u0300-\u036f]")
_STAND_IN = 0xE000  # private use: how words without a spelling are named
_HEPBURN = {"si": "shi", "ti": "chi", "tu": "tsu", "hu": "fu", "zi": "ji", "di": "ji", "du": "zu"}


def fold(word: str) -> str:
    """The word without case, accents or width."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", _MARKS.sub("", unicodedata.normalize("NFKD", word.casefold())))


def stem(folded: str, letters: int) -> str:
    return folded[:letters] if folded.isalpha() and folded < "\u2e80" else folded


def script(folded: str) -> int:
    """1 for a word that starts in hiragana, as Japanese endings do; 2 for one that starts with a sign; else 0."""
    return 1 if "\u3041" <= folded < "\u30a0" else 0 if folded[:1].isalnum() else 2


def parts(folded: str, letters: int) -> list[str]:
    """The pieces that a word shares with related words: its Chinese characters, or else its first letters."""
    characters = [] if folded.isascii() else list(dict.fromkeys(_IDEOGRAPH.findall(folded)))
    return characters[:4] or [stem(folded, letters)]


@cache
def _syllable(kana: str) -> str:
    name = unicodedata.name(kana, "").lower().split()
    if "letter" not in name:
        return ""
    sound = _HEPBURN.get(name[-1], name[-1])
    return sound if "small" not in name else "" if sound == "tsu" else "\b" + sound


def romanise(folded: str) -> str:
    """Kana in Hepburn's spelling, without vowel length. Other characters stay."""
    if folded.isascii() or not _KANA.search(folded):
        return folded
    sounds = re.sub(".?\x08", "", _KANA.sub(lambda kana: _syllable(kana[0]), folded))
    return re.sub("(?<=sh|ch)y|(?<=j)y|(?<=[ou])u", "", sounds)


def letter_pairs(sounds: list[str]) -> NDArray[np.uint64]:
    """For each word, its first pairs of neighbouring letters as a 64-bit set. Words that look alike share most bits."""
    letters = np.array(sounds, "U16").view(np.uint32).reshape(-1, 16)
    before = np.pad(letters[:, :-1], ((0, 0), (1, 0)))
    places = (before * np.uint32(131) + letters) * np.uint32(0x9E3779B1) >> np.uint32(26)
    places[letters[:, 0] >= _STAND_IN] = 0  # no likeness but identity
    return np.bitwise_or.reduce((letters > 0).astype(np.uint64) << places, axis=1)
