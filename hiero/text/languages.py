"""Language codes, and the little that the text stages need to know about a language."""

import re

from hiero.core.errors import HieroError

CHINESE = frozenset({"zh", "lzh", "yue"})
UNSPACED = CHINESE | {"ja"}

_ALIASES = {
    "zho": "zh", "chi": "zh", "cmn": "zh", "cn": "zh", "chinese": "zh",
    "jpn": "ja", "jp": "ja", "japanese": "ja",
    "eng": "en", "english": "en",
    "deu": "de", "ger": "de", "german": "de",
    "fra": "fr", "fre": "fr", "french": "fr",
}  # fmt: skip


def language_code(name: str) -> str:
    """`zh` for `zh-CN`, `ZH_Hans` or `Chinese`. A code without a segmenter of its own is read as spaced text."""
    code = re.split("[-_]", str(name).strip().lower())[0]
    code = _ALIASES.get(code, code)
    if not re.fullmatch("[a-z]{2,3}", code):
        raise HieroError(f"{name!r} is not a language code. Use one such as zh, ja, en, de or fr.")
    return code


def abbreviations_of(language: str) -> list[str]:
    """The words that a full stop may follow in mid-sentence, from sacremoses. It is slow to import."""
    if language in UNSPACED:
        return []
    from sacremoses.corpus import NonbreakingPrefixes

    # Entries with a remark hold only before a number, and German's are all the ordinals up to 99.
    listed = (entry.split()[0] for entry in NonbreakingPrefixes().words(language) if entry.strip())
    return sorted({word for word in listed if word.isalpha() and len(word) > 1} | {"Fig", "Figs", "FIG", "FIGS", "NO"})
