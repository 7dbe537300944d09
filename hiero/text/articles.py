"""Making the English "a" or "an" agree with the word after it.

Rules choose the article before they know what fills a gap, and a language model has never seen most nouns.
"""

import re

INDEFINITE = ("a", "an")
ARTICLES = (*INDEFINITE, "the")

# Beside these, "a" is a label or a variable: type a element, a and b.
_LABELLED = frozenset(
    "type class group grade phase mode layer point part component compound formula step fig figure table item "  # noqa: SIM905
    "variable vitamin protein hepatitis chlorophyll bisphenol the".split()
)
_NEVER_AFTER_ARTICLE = frozenset(
    "a after an and are as at equals exceeds if in indicates into is it its of on onto or under until".split()  # noqa: SIM905
)
# The first pattern that fits decides. None: both are in use, or the spelling does not tell (a RAM, an SEM).
_SOUNDS = [
    (re.compile(pattern), article)
    for pattern, article in [
        (r"8|1[18](?![0-9])", "an"),
        (r"1[18][0-9]{2}(?![0-9])", None),  # eighteen hundred, or one thousand eight hundred
        (r"[0-9]", "a"),
        (r"(?i:one(?!r)|once|eu[a-z]|ewe)(?<![A-Z]{3})", "a"),
        (r"(?i:[aeio]|hour|hono|honest|heir)", "an"),
        (r"(?i:herb|histori|homage|ytt)", None),
        (r"[Uu]n(?:i[nm](?!odal)|ident|ir|iss|anim(?=at))", "an"),  # uninterrupted, unimportant
        (r"[Uu](?:ni|nanim|nary|biq|s[aeu]|til|te[nr]|top|r[ei]|ran|(?![a-z]))", "a"),
        (r"[Uu](?:[lmnp]|[b-df-hj-tv-z]{2}[aeiouy])", "an"),
        (r"[Uu]", None),
        (r"(?:LED|[FHLMNRSX][B-DF-HJ-NP-TV-XZ]*(?:(?<=..)[AEIOU])?)s?(?![A-Za-z])", "an"),  # said letter by letter
        (r"(?:[fhlmnrsx]|[mn]th)(?![a-zà-ÿ])", "an"),  # n-type, mRNA
        (r"[fhs][b-df-hj-np-tv-xz]+(?![a-zà-ÿ])|[lmnrx][b-df-gj-np-tv-xz]", None),  # str, lvalue
        (r"[FHLMNRSX][a-z]?(?![a-zà-ÿ])", None),
        (r"[A-Za-z]", "a"),
    ]
]


def _article_for(word: str) -> str | None:
    return next((article for pattern, article in _SOUNDS if pattern.match(word)), None)


def agreeing(before: str, article: str, after: str) -> str:
    """The "a" or "an" that suits the written words round it. `before` is empty at the start of a sentence."""
    is_label = before.lower() in _LABELLED or before in ("-", "/") or after in _NEVER_AFTER_ARTICLE
    is_name = article[0] == "A" and (before[-1:].isalnum() or before == "," or (article == "An" and after.istitle()))
    wanted = None if is_label or is_name else _article_for(after)
    return article[0] + wanted[1:] if wanted else article
