"""Writing an entity in the target language's form."""

import re

from hiero.text.entities.amounts import POINTS
from hiero.text.entities.dates import MONTHS
from hiero.text.entities.entity import Entity, Moment, Number
from hiero.text.entities.numerals import CARDINALS, ORDINALS, separators
from hiero.text.languages import UNSPACED

LARGEST_SPELLED = 10
# For each bound: its form when a unit word is still to follow, and its usual form.
_BOUNDS = {
    "en": {
        ">=": ("at least {}", "{} or more"),
        "<=": ("at most {}", "{} or less"),
        ">": ("more than {}",) * 2,
        "<": ("less than {}",) * 2,
    },
    "de": {
        ">=": ("mindestens {}",) * 2,
        "<=": ("höchstens {}",) * 2,
        ">": ("mehr als {}",) * 2,
        "<": ("weniger als {}",) * 2,
    },
    "fr": {">=": ("au moins {}",) * 2, "<=": ("au plus {}",) * 2, ">": ("plus de {}",) * 2, "<": ("moins de {}",) * 2},
}
BOUND_LANGUAGES = frozenset(_BOUNDS)
_LINKS = {
    "to": {"en": " to ", "de": " bis ", "fr": " à ", "zh": "至", "ja": "～"},
    "and": {"en": " and ", "de": " und ", "fr": " et "},
}
_POINTS = {
    "en": " percentage points",
    "de": " Prozentpunkte",
    "fr": " points de pourcentage",
    "zh": "个百分点",
    "ja": "ポイント",
}
_HALVES = {"zh": {"am": "上午", "pm": "下午"}, "ja": {"am": "午前", "pm": "午後"}}
_JAPANESE_PUBLICATION = re.compile("(特|実)(開|願|公|表)(平|昭)?([0-9]+).([0-9]+).*")


def spell(value: int, language: str, ordinal: bool = False) -> str | None:
    """A number up to `LARGEST_SPELLED` in words, if we know the language's."""
    if language == "en":
        return (ORDINALS if ordinal else CARDINALS)[value]
    return "零一二三四五六七八九十"[value] if language in UNSPACED else None


def small_value(number: Number) -> int | None:
    """The value of a bare whole number up to `LARGEST_SPELLED`. 007 and 1.0 are not such."""
    is_small = len(number.digits) <= 2 and not number.unit and number.digits == str(number.value)
    return int(number.value) if is_small and 0 <= number.value <= LARGEST_SPELLED else None


def _number(number: Number, language: str, suffix: str, spelled: bool) -> str:
    value = small_value(number)
    if spelled and value is not None and (word := spell(value, language, suffix == "TH")):
        return word
    group, point = separators(language)
    digits = number.digits.translate({ord(","): group, ord("."): point})
    if number.unit == POINTS:
        return digits + _POINTS.get(language, "%")
    if number.unit:
        # 12g may be a reference sign, so a one-letter unit stays joined.
        spaced = language not in UNSPACED and len(number.unit) > 1 and number.unit[0].isalpha()
        return digits + " " * spaced + number.unit
    if suffix and language == "en" and digits.isdigit():
        if suffix == "S":
            return digits + "s" * (digits[-1] == "0")
        return digits + ("th" if digits[-2:-1] == "1" else {"1": "st", "2": "nd", "3": "rd"}.get(digits[-1], "th"))
    return digits


def _date(moment: Moment, language: str) -> str:
    year, month, day = moment[:3]
    if language in UNSPACED:
        return "".join(f"{value}{unit}" for value, unit in zip(moment[:3], "年月日", strict=True) if value)
    name = MONTHS[language][(month or 1) - 1]
    if day and language == "en":
        return f"{name} {day}, {year}" if year else f"{name} {day}"
    return " ".join(str(part) for part in (f"{day}." if day and language == "de" else day, name, year) if part)


def _time(moment: Moment, language: str) -> str:
    hour = moment.hour or 0
    rest = "".join(f":{part:02}" for part in (moment.minute, moment.second) if part is not None)
    if not moment.half:
        return f"{hour}{rest or ':00'}"
    if language == "en":
        return f"{hour}{rest} {moment.half[0]}.m."
    if language in _HALVES:
        return f"{_HALVES[language][moment.half]}{hour}{rest or ('時' if language == 'ja' else '点')}"
    return f"{hour % 12 + 12 * (moment.half == 'pm')}{rest or ':00'}"


def _literal(entity: Entity, language: str) -> str:
    if language in UNSPACED:
        return entity.text
    if entity.kind == "publication" and (match := _JAPANESE_PUBLICATION.fullmatch(entity.text)):
        right, stage, era, year, serial = match.groups()
        code = {"特開": "A", "特表": "A", "特公": "B", "実開": "U", "実公": "Y"}.get(right + stage, "")
        return f"JP {({'平': 'H', '昭': 'S'}).get(era, '')}{year}-{serial} {code}".rstrip()
    return entity.text.replace("【", "[").replace("】", "]").replace("、", ", ")


def render(entity: Entity, language: str, suffix: str = "", spelled: bool = False) -> str:
    """`suffix` (TH or S) and `spelled` are the style that the target's context asks for. Neither changes the value."""
    if entity.moment and any(map(str.isalpha, entity.text)):
        return (_date if entity.kind == "date" else _time)(entity.moment, language)
    if not entity.numbers:
        return _literal(entity, language)
    alone = len(entity.numbers) == 1
    parts = [_number(number, language, suffix * alone, spelled and alone) for number in entity.numbers]
    if entity.bounds:
        forms = (_BOUNDS[language][bound][not entity.bound_first] for bound in entity.bounds)
        parts = [form.format(part) for form, part in zip(forms, parts, strict=True)]
    link = entity.link
    if link in ("~", "〜") and language not in UNSPACED:
        link = "-" if all(part[0].isdigit() for part in parts) else "to"
    return (_LINKS[link].get(language, " – ") if link in _LINKS else link).join(parts)
