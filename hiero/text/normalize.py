"""Three forms of a text, each a step further from the original.

- `tidy` evens out white space and drops invisible characters.
- `fold_width` gives the characters that may be copied to a translation. It keeps every offset.
- `lookup_form` gives the word that models see. It loses information (10⁶ becomes 106), so it is never output.
"""

import re
import unicodedata

# Stand-ins for straight quotes that open, and for a hyphen with space round it. `tidy` clears them out of real text.
OPENING_DOUBLE, OPENING_SINGLE, DASH = "\x01", "\x02", "\x03"
# A token that starts with this is a placeholder. Its look-up form is in capitals, which no word's is. Its spelling is
# in small letters where a number was written in words, so the recaser learns when to spell numbers out.
PLACEHOLDER = "\x04"

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
COMBINING = "\u0300-\u036f\u1160-\u11ff\u3099\u309a"  # accents, the rest of a Korean syllable, voicing marks
_HALF_WIDTH_KANA = re.compile("[\uff61-\uff9f]+")
_IN_PARTS = re.compile(f".[{COMBINING}]+")
_NEEDS_JOINING = re.compile(f"[\uff61-\uff9f{COMBINING}]").search
_FULL_WIDTH = re.compile("[\uff01-\uff5e\uffe0-\uffe6]")
_LIST_COMMA = re.compile("，(?<=[^0-9，,][1-9][0-9]{2}，)(?=[1-9][0-9]{2}(?![0-9]))")  # 部件100，200 is not 100,200
_NARROW = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFFE7)} | {"￣": "¯"}
_UNMARKED = str.maketrans({OPENING_DOUBLE: '"', OPENING_SINGLE: "'", DASH: "-"})
_PUNCTUATION = {
    OPENING_DOUBLE: "“", OPENING_SINGLE: "‘", DASH: "–",
    '"': "”", "'": "’", "‐": "-", "‑": "-", "〜": "~",
}  # fmt: skip


def tidy(line: str) -> str:
    """One space between words and none at the ends. It also makes the changes of form that change the length.

    Half-width kana are widened, and a letter is joined with its accents, which macOS stores apart.
    """
    if not line.isprintable():
        line = _INVISIBLE.sub("", line)
    if not line.isascii() and _NEEDS_JOINING(line):
        line = _HALF_WIDTH_KANA.sub(lambda match: unicodedata.normalize("NFKC", match[0]), line)
        line = _IN_PARTS.sub(lambda match: unicodedata.normalize("NFC", match[0]), line)
    return " ".join(line.split())


def fold_width(text: str) -> str:
    if text.isascii():
        return text
    return _FULL_WIDTH.sub(lambda match: _NARROW[match[0]], _LIST_COMMA.sub("、", text))


def spelling(token: str) -> str:
    """A token as it stood in the text."""
    token = token.lstrip(" ")
    return "$" + token[1:] if token.startswith(PLACEHOLDER) else token.translate(_UNMARKED)


def lookup_form(token: str) -> str:
    token = token.lstrip(" ")
    if token.startswith(PLACEHOLDER):
        return "$" + token[1:].upper()
    if not token.isascii():
        # NFKC spells a lone accent as a space and a combining mark, and a word may hold no space.
        token = unicodedata.normalize("NFKC", token).replace(" ", "")
    return _PUNCTUATION.get(token) or token.lower().replace("’", "'" if len(token) > 1 else "’").replace(" ", "_")
