"""The values of numbers: in digits by each language's convention, in Chinese numerals, and in English words."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from hiero.text.entities.entity import Number

_DIGIT_GROUPS = "〇零 一壹壱 二两兩贰貳弐 三叁參 四肆 五伍 六陆陸 七柒 八捌 九玖"
DIGITS = {character: value for value, group in enumerate(_DIGIT_GROUPS.split()) for character in group}
SMALL_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
LARGE_UNITS = {"万": 10**4, "萬": 10**4, "亿": 10**8, "億": 10**8, "兆": 10**12}
NUMERALS = "".join([*DIGITS, *SMALL_UNITS, *LARGE_UNITS])

CARDINALS = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty", "thirty", "forty",
    "fifty", "sixty", "seventy", "eighty", "ninety",
]  # fmt: skip
_IRREGULAR = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth"}
ORDINALS = [_IRREGULAR.get(word) or re.sub("y$", "ie", word).replace("lve", "lf") + "th" for word in CARDINALS]
WORD_VALUES = dict(zip(CARDINALS + ORDINALS, [*range(20), *range(20, 100, 10)] * 2, strict=True))
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

_DECIMAL_COMMA = {
    "bg", "ca", "cs", "da", "de", "el", "es", "et", "fi", "fr", "hr", "hu", "is", "it", "lt", "lv", "nb", "nl", "no",
    "pl", "pt", "ro", "ru", "sk", "sl", "sv", "tr", "uk",
}  # fmt: skip
_SPACED_GROUPS = frozenset(["bg", "cs", "et", "fi", "fr", "hu", "lt", "lv", "nb", "no", "pl", "ru", "sk", "sv", "uk"])
_TERM = re.compile(r"[0-9][0-9,.]*|\S")
_MOST_DIGITS = 40  # a longer run is a code
_LARGEST_POWER = 400


def separators(language: str) -> tuple[str, str]:
    """The marks between thousands and before decimals."""
    if language in _DECIMAL_COMMA:
        return " " if language in _SPACED_GROUPS else ".", ","
    return ",", "."


def digits_pattern(language: str) -> str:
    group, point = map(re.escape, separators(language))
    whole = rf"[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}}){{1,12}}(?![0-9])|[0-9]{{1,{_MOST_DIGITS}}}"
    return rf"(?:{whole})(?:{point}[0-9]{{1,{_MOST_DIGITS}}})?"


def from_digits(text: str, language: str = "en") -> Number:
    """The number that `digits_pattern` matched."""
    if text.isdigit():
        return Number(Fraction(int(text)), text)
    group, point = separators(language)
    digits = text.translate({ord(group): ",", ord(point): "."})
    return Number(Fraction(digits.replace(",", "")), digits)


def from_value(value: Fraction, spelled: bool = False) -> Number:
    """A number whose digits we choose. Its denominator must divide a power of ten."""
    if value.denominator == 1:
        return Number(value, format(value.numerator, "," if abs(value.numerator) >= 10_000 else ""), spelled=spelled)
    places = 0
    while (value * 10**places).denominator != 1:
        places += 1
    exact = Decimal(f"{value * 10**places}e-{places}")
    return Number(value, format(exact, ",f" if abs(value) >= 10_000 else "f"), spelled=spelled)


def raised(number: Number, written: str) -> Number | None:
    """`number` with the power written after it: e5, ^-1, ×10⁶ or ×10^6."""
    plain = unicodedata.normalize("NFKC", written).replace("−", "-").replace(" ", "")
    power = int(re.sub(r"^(?:[eE]|[×x*]10\^?|\^)", "", plain))
    if abs(power) > _LARGEST_POWER or not number.value:
        return None
    value = number.value**power if plain[0] == "^" else number.value * Fraction(10) ** power
    return Number(value, number.digits + written)


def _below_myriad(terms: list[str]) -> Fraction | None:
    total, pending, last_unit = Fraction(0), None, 10_000
    for term in terms:
        if unit := SMALL_UNITS.get(term):
            if unit >= last_unit:
                return None
            total += (pending or 1) * unit
            pending, last_unit = None, unit
        elif pending:
            return None  # 三四十 is "thirty or forty"
        else:
            pending = Fraction(DIGITS[term]) if term in DIGITS else from_digits(term).value
    return total + (pending or 0)


def _whole(terms: list[str]) -> Fraction | None:
    if terms and all(term in DIGITS for term in terms) and (len(terms) > 2 or DIGITS[terms[-1]] == 0):
        return Fraction("".join(str(DIGITS[term]) for term in terms))  # digit by digit: 二〇二一
    units = [LARGE_UNITS.get(term, 0) for term in terms]
    if not any(units):
        return _below_myriad(terms)
    place = len(units) - 1 - units[::-1].index(max(units))
    high, low = _whole(terms[:place]), _whole(terms[place + 1 :])
    if not high or low is None or low >= units[place]:
        return None
    return high * units[place] + low


def from_numerals(text: str, clipped: bool) -> Number | None:
    """The number in Chinese numerals, perhaps mixed with digits, or None if they do not form one.

    With `clipped`, as in Chinese, a last digit takes the next unit down: 四百五 is 450, not 405.
    """
    whole, *decimals = re.split("[点點・]", text.replace(" ", ""))
    terms = _TERM.findall(whole)
    try:
        value = _whole(terms)
    except ValueError:
        return None
    if value is None:
        return None
    if clipped and len(terms) > 1 and (last := DIGITS.get(terms[-1])):
        value += last * ((SMALL_UNITS.get(terms[-2]) or LARGE_UNITS.get(terms[-2], 10)) // 10 - 1)
    if decimals:
        figures = decimals[0].rstrip("".join(LARGE_UNITS))
        value += Fraction("0." + "".join(str(DIGITS[figure]) for figure in figures))
        for unit in decimals[0][len(figures) :]:
            value *= LARGE_UNITS[unit]
    return from_value(value, spelled=not text[0].isdigit())


def from_words(text: str) -> Number:
    """English number words, such as "two hundred and five" or "twenty-first"."""
    total = group = 0
    for word in re.findall("[a-z]+", text.lower()):
        if word == "hundred":
            group *= 100
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        else:
            group += WORD_VALUES.get(word, 0)
    return from_value(Fraction(total + group), spelled=True)
