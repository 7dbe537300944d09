"""What the recognisers find."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple


class Number(NamedTuple):
    value: Fraction
    digits: str  # in English convention, and as near as can be to how it was written: "0.50", "35,000", "2×10⁶"
    unit: str = ""
    spelled: bool = False  # written in words or Chinese numerals


class Moment(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    hour: int | None = None
    minute: int | None = None
    second: int | None = None
    half: str = ""  # "am" or "pm", if the hour is on the 12-hour clock


@dataclass(slots=True)
class Entity:
    """With `numbers` or a `moment` it is rendered by value; with neither, `text` is copied.

    Kinds: number, year, percent, quantity, range, date, time; url, email, tag, sign, label, ipc, publication, code.
    """

    kind: str
    start: int
    end: int
    text: str
    numbers: tuple[Number, ...] = ()
    moment: Moment | None = None
    link: str = ""  # between the ends of a range: a dash, "to" or "and"
    bounds: tuple[str, ...] = ()  # for each number: >=, <=, > or <
    bound_first: bool = False  # the bound must be said before the number, as its unit is a word to translate
    suffix: str = ""  # TH for an ordinal, S for a decade
    counts: bool = False  # it counts or ranks things, so a small one may be spelled out

    @property
    def value(self) -> Hashable:
        """Equal for two entities that say the same, in whatever language."""
        if self.numbers:
            return tuple(number.value for number in self.numbers), self.numbers[-1].unit, self.bounds
        return self.moment or self.text.replace(" ", "").lower()
