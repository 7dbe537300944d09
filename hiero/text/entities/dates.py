"""Dates and times, matched by a trie over token classes, so that a new form is one more entry in a list of forms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from hiero.text.entities.entity import Entity, Moment
from hiero.text.entities.eras import CHINESE_ERAS, JAPANESE_ERAS
from hiero.text.entities.numerals import from_digits, from_numerals
from hiero.text.languages import UNSPACED

MONTHS = {
    "en": [
        "January", "February", "March", "April", "May", "June",
        "July", "August", "September", "October", "November", "December",
    ],
    "de": [
        "Januar", "Februar", "März", "April", "Mai", "Juni",
        "Juli", "August", "September", "Oktober", "November", "Dezember",
    ],
    "fr": [
        "janvier", "février", "mars", "avril", "mai", "juin",
        "juillet", "août", "septembre", "octobre", "novembre", "décembre",
    ],
}  # fmt: skip
DATE_LANGUAGES = frozenset({*MONTHS, "zh", "ja"})

# Lower-case names are numbers that fill a field. `age` is the year of an era. ERA, MONTH and HALF are classes of words.
_UNSPACED_FORMS = [
    f"{year} {rest}"
    for year in (
        "year 年",
        "ERA age 年",
        "ERA age 年 ( year 年 )",
        "ERA age 年 ( year )",
        "ERA age ( year ) 年",
        "year 年 ( ERA age 年 )",
        "year ( ERA age ) 年",
    )
    for rest in ("", "month 月", "month 月 day 日")
] + [
    "month 月",
    "month 月 day 日",
    # A day of the old calendar and its Gregorian date are one date.
    "ERA age 年 old 月 old 日 ( year 年 month 月 day 日 )",
    "ERA age 年 old 月 old 日 ( 旧暦 ) ( year 年 month 月 day 日 )",
    "year 年 month 月 day 日 ( ERA age 年 old 月 old 日 )",
    "year 年 month 月 day 日 ( ERA age 年 old 月 old 日 ( 旧暦 ) )",
    "HALF hour 時",
    "HALF hour : minute",
    *(f"{half} hour 時 {rest}" for half in ("", "HALF") for rest in ("半", "minute 分", "minute 分 second 秒")),
]
_SPACED_FORMS = [
    "MONTH",
    *(
        f"{days} {year}"
        for days in ("MONTH day", "MONTH day TH", "day MONTH", "day TH MONTH", "day TH of MONTH", "day . MONTH")
        for year in ("", "year", ", year")
    ),
    *(f"MONTH {link} year" for link in ("", ",", "of")),
    "hour HALF",
    "hour : minute HALF",
]
# These read the same in any language, and are copied as written.
_NUMERIC_FORMS = [
    *(f"year {mark} month {mark} day" for mark in "-/."),
    *(f"day {mark} month {mark} year" for mark in "/."),
    "month / day / year",
    "hour : minute",
    "hour : minute : second",
]
_RANGES = {"year": (100, 2999), "age": (1, 150), "month": (1, 12), "day": (1, 31), "old": (1, 30), "hour": (0, 24)}
_RANGES |= {"minute": (0, 59), "second": (0, 60)}
_SYNONYMS = {"号": "日", "號": "日", "时": "時", "点": "時", "點": "時"} | dict.fromkeys(
    ("st", "nd", "rd", "th", "er"), "TH"
)
_UNSPACED_HALVES = dict.fromkeys(("上午", "早上", "凌晨", "午前"), "am") | dict.fromkeys(("下午", "晚上", "午後"), "pm")
_SPACED_HALVES = {word: word[0].lower() + "m" for word in ("a.m.", "p.m.", "am", "pm", "AM", "PM", "A.M.", "P.M.")}
_NOT_A_DATE = re.compile(
    "(?<=年)[代間间前後后来]|(?<=時)間|(?<=[月日])間|(?<=分)[钟鐘之]|(?<=[0-9])(?:[0-9A-Za-z%]|[.:][0-9])"
)
_ERA_REMARKS = ("(日本)", "(元号)")  # as reference works write an era that shares its name
_NUMBER = "NUMBER"


@dataclass
class _Node:
    children: dict[str, "_Node"] = field(default_factory=dict)
    forms: list[list[str]] = field(default_factory=list)


class DateFinder:
    def __init__(self, language: str) -> None:
        self._words: dict[str, tuple[str, Any]] = {}
        self._unspaced = language in UNSPACED
        if self._unspaced:
            eras = JAPANESE_ERAS if language == "ja" else CHINESE_ERAS
            self._words |= {name: ("ERA", year) for name, year in eras.items()}
            self._words |= {word: ("HALF", half) for word, half in _UNSPACED_HALVES.items()}
        for number, name in enumerate(MONTHS.get(language, ()), 1):
            short = [name[:3] + "."] if language == "en" and name != "May" else []
            self._words |= dict.fromkeys([name, *short], ("MONTH", number))
        self.first_words = list(self._words)  # a date may start with one of these
        if language == "en":
            self._words |= {word: ("HALF", half) for word, half in _SPACED_HALVES.items()}
        words = "|".join(map(re.escape, sorted([*self._words, "旧暦"], key=len, reverse=True)))
        ending = f"(?: ?(?:{'|'.join(map(re.escape, _ERA_REMARKS))}))?" if self._unspaced else r"(?![^\W\d])"
        numbers = "[0-9]{1,4}(?![0-9])|[〇零一二两三四五六七八九十百千]{1,7}|元(?=年)"
        self._token = re.compile(f" ?(?:({numbers})|([年月日(),])|({words}){ending}|([a-z]+|.))").match
        self._root = _Node()
        for form in (_UNSPACED_FORMS if self._unspaced else _SPACED_FORMS) + _NUMERIC_FORMS:
            node = self._root
            for name in form.split():
                node = node.children.setdefault(_NUMBER if name in _RANGES else name, _Node())
            node.forms.append(form.split())

    def _tokens(self, text: str, place: int) -> Iterator[tuple[str, Any, int]]:
        """The class, value and end of each token."""
        while match := self._token(text, place):
            digits, word = match[1], match[2] or match[3] or match[4]
            place = match.end()
            if word:
                yield *self._words.get(word, (_SYNONYMS.get(word, word), None)), place
            elif digits.isdigit() or digits == "元":
                yield _NUMBER, int(digits.replace("元", "1")), place
            elif number := from_numerals(digits, clipped=False):
                yield _NUMBER, int(number.value), place
            else:
                return

    def around(self, text: str, place: int, earliest: int) -> Entity | None:
        """The date or time at a number or month. An era or 下午 before it, from `earliest` on, belongs to it."""
        if self._unspaced:
            end = place - (text[place - 1 : place] == " ")
            if text.endswith(_ERA_REMARKS, 0, end):
                end = len(text[: end - 4].rstrip())
            for start in (end - 4, end - 2):
                if start >= earliest and text[start:end] in self._words and (date := self._match(text, start)):
                    return date
        return self._match(text, place)

    def _match(self, text: str, start: int) -> Entity | None:
        """The longest date or time that starts here."""
        node, values, reached = self._root, [], []
        for name, value, end in self._tokens(text, start):
            if name not in node.children:
                break
            node = node.children[name]
            values.append(value)
            reached += [(form, end) for form in reversed(node.forms)]
        for form, end in reversed(reached):
            if not _NOT_A_DATE.match(text, end) and (moment := _moment(form, values)):
                written = text[start:end]
                if " ".join(form) in _NUMERIC_FORMS:
                    if " " in written or (moment.year or 1000) < 1000:
                        continue
                    return Entity("time" if moment.year is None else "date", start, end, written, moment=moment)
                if moment.year and not moment.month:
                    return Entity("year", start, end, written, (from_digits(str(moment.year)),))
                if written == "May" and not start:
                    return None
                return Entity("date" if moment.month else "time", start, end, written, moment=moment)
        return None


def _moment(form: list[str], values: list[Any]) -> Moment | None:
    pairs = list(zip(form, values, strict=False))
    if any(name in _RANGES and not _RANGES[name][0] <= value <= _RANGES[name][1] for name, value in pairs):
        return None
    fields = dict(pairs)
    if "ERA" in fields:
        year = fields["ERA"] + fields["age"] - 1
        # The old calendar's year began some weeks after the Gregorian one.
        if abs(fields.setdefault("year", year) - year) > 1:
            return None
    hour = fields.get("hour")
    half = fields.get("HALF", "") if hour is not None and hour <= 12 else ""
    minute = 30 if "半" in fields else fields.get("minute")
    month = fields.get("month") or fields.get("MONTH")
    return Moment(fields.get("year"), month, fields.get("day"), hour, minute, fields.get("second"), half)
