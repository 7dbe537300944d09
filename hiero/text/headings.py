"""What the heading of a table's column says that it holds."""

import re
from collections.abc import Sequence
from contextlib import suppress

from hiero.core.errors import HieroError
from hiero.text.languages import language_code
from hiero.text.normalize import fold_width

_LANGUAGES = {
    "zh": "中文 汉语 漢語 中国語 简体中文 繁體中文 chinesisch chinois",
    "ja": "日本語 日语 日文 和文 japanisch japonais",
    "en": "英文 英语 英語 englisch anglais",
    "de": "deutsch 德语 德文 ドイツ語 allemand",
    "fr": "français 法语 法文 フランス語 französisch",
    "es": "spanish español",
    "it": "italian italiano",
    "ko": "korean 한국어",
    "nl": "dutch nederlands",
    "pt": "portuguese português",
    "ru": "russian русский",
}
_SIDES = {
    "source": "source src original term terms 原文 源文 源语言 源术语 术语 術語 用語 原語 "
    "quelle ausgangstext begriff terme",
    "target": "target tgt trg translation translations translated 译文 譯文 翻译 译名 目标语言 目标术语 訳文 訳語 翻訳 "
    "ziel zieltext übersetzung cible traduction",
}
_LANGUAGE_OF = {name: code for code, names in _LANGUAGES.items() for name in names.split()}
_SIDE_OF = {name: side for side, names in _SIDES.items() for name in names.split()}
_FILLERS = frozenset(["text", "segment", "sentence", "term", "terms", "name", "simplified", "traditional", "forms"])
_REGIONS = frozenset(["cn", "tw", "hk", "jp", "us", "gb", "uk", "hans", "hant", "prc", "united", "states", "kingdom"])
_WORDS = re.compile(r"(?<=[文语語])(?:术语|名称|用語)|([^\W_]+?(?=术语$|名称$|用語$)|[^\W_]+)").findall


def _language(word: str) -> str | None:
    with suppress(HieroError):
        return _LANGUAGE_OF.get(word) or language_code(word)
    return None


def column_side(heading: str, languages: Sequence[str]) -> str | None:
    """ "source language" or "target language" if it names that; else "source" or "target" if it says so."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", fold_width(heading[:100]).strip())  # SourceText
    if side := _SIDE_OF.get(spaced.lower()):
        return side
    words = [word for word in _WORDS(spaced.lower()) if word and word not in _FILLERS]
    sides = [_SIDE_OF[word] for word in words if word in _SIDE_OF]
    others = [word for word in words if word not in _SIDE_OF]
    if others and _REGIONS.issuperset(others[1:]) and (language := _language(others[0])) in languages:
        return "source language" if language == languages[0] else "target language"
    return sides[-1] if sides and not others else None
