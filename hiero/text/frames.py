"""Claim frames: a small synchronous grammar that puts the parts of a claim in the target language's order.

It is matched top-down on the characters of a whole line, so a gap may be of any length, and neither segmentation nor
the decoder's span limit can hide a frame. The gaps are then translated apart.
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from importlib import resources
from typing import NamedTuple

from hiero.core.errors import InputError
from hiero.text.files import StrPath

MAX_CLAIM_LENGTH = 20_000  # characters

_MOST_STEPS = 20_000  # a line that takes more is translated without a frame
_GAP = re.compile(r"\[([A-Z]+),([0-9])\]")
_PUNCTUATION = " ,、:"
# What each kind of open gap may hold. N is copied, and the others are translated.
_OPEN_GAPS = {
    "X": re.compile(".+"),
    "PHRASE": re.compile("[^,;:。]{1,200}"),
    "NOUN": re.compile(r"(?:[^,、;:。的ぁ-ゟ]|(?<=[一-鿿])[のきけしちびみめりれ](?=[一-鿿ァ-ヺ])){1,30}"),
    "N": re.compile("[0-9]{1,4}"),
}


class Gap(NamedTuple):
    """A span of the line."""

    label: str
    start: int
    end: int


Plan = list[str | Gap]  # target words, and spans to put between them
_Symbol = str | tuple[str, str]  # characters, or a gap's label and index


def builtin_frames(source_language: str, target_language: str) -> str:
    """The text of the grammar that comes with Hiero for a pair of languages. It is empty if there is none."""
    path = resources.files("grammars") / f"claim-frames.{source_language}-{target_language}.txt"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def _symbols(side: str) -> list[_Symbol]:
    return [(match[1], match[2]) if (match := _GAP.fullmatch(word)) else word for word in side.split()]


@dataclass
class _Parse:
    text: str
    uncuttable: Container[int]
    steps: int = 0
    plans: dict[Gap, Plan | None] = field(default_factory=dict)


class Frames:
    def __init__(self, grammar: str, path: StrPath = "claim frames") -> None:
        self.grammar = grammar
        self._rules: dict[str, list[tuple[list[_Symbol], list[_Symbol]]]] = {}
        used: dict[str, int] = {}
        for number, line in enumerate(grammar.split("\n"), 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            fields = line.split("|||")
            if len(fields) != 3 or not re.fullmatch(r"\[[A-Z]+\]", fields[0].strip()) or not fields[1].strip():
                raise InputError(path, number, "this is not a rule", "Write it as [LABEL] ||| source ||| target")
            source, target = _symbols(fields[1]), _symbols(fields[2])
            if any(symbol not in source for symbol in target if isinstance(symbol, tuple)):
                raise InputError(
                    path, number, "a target gap is not in the source", "Give both the same label and index"
                )
            used |= {symbol[0]: number for symbol in source if isinstance(symbol, tuple)}
            self._rules.setdefault(fields[0].strip()[1:-1], []).append((source, target))
        for label, number in used.items():
            if label not in self._rules and label not in _OPEN_GAPS:
                raise InputError(path, number, f"no rule makes [{label}]", "Add one, or mend the label")
        # A label's text must start with one of these, and hold one of those. None stands for anything.
        self._firsts = {label: self._pattern(label, first=True) for label in self._rules}
        self._anchors = {label: self._pattern(label, first=False) for label in self._rules}

    def _pattern(self, label: str, first: bool) -> re.Pattern[str] | None:
        words = self._needed(label, first, frozenset())
        return None if words is None else re.compile("|".join(map(re.escape, sorted(words))) or "(?!)")

    def _needed(self, label: str, first: bool, active: frozenset[str]) -> set[str] | None:
        if label in _OPEN_GAPS:
            return set("0123456789") if label == "N" else None
        words: set[str] = set()
        for source, _ in self._rules[label] if label not in active else ():
            choices = [
                {symbol} if isinstance(symbol, str) else self._needed(symbol[0], first, active | {label})
                for symbol in source[: 1 if first else None]
            ]
            known = [choice for choice in choices if choice is not None]
            if not known:
                return None
            words |= max(known, key=lambda choice: min(map(len, choice), default=0))
        return words

    def match(self, text: str, start: int, end: int, uncuttable: Container[int] = ()) -> Plan | None:
        """The plan of a claim without its number and final stop, if a frame fits.

        No gap that is to be translated starts or ends at an `uncuttable` offset.
        """
        if "CLAIM" not in self._rules or end - start > MAX_CLAIM_LENGTH:
            return None
        try:
            return self._plan(_Parse(text, uncuttable), Gap("CLAIM", start, end))
        except RecursionError:
            return None

    def _plan(self, parse: _Parse, gap: Gap) -> Plan | None:
        label, start, end = gap
        while start < end and parse.text[start] in _PUNCTUATION:
            start += 1
        while start < end and parse.text[end - 1] in _PUNCTUATION:
            end -= 1
        if label in _OPEN_GAPS:
            if label != "N" and (start in parse.uncuttable or end in parse.uncuttable):
                return None
            return [Gap(label, start, end)] if _OPEN_GAPS[label].fullmatch(parse.text, start, end) else None
        if gap not in parse.plans:
            parse.plans[gap] = None
            anchor = self._anchors[label]
            for source, target in self._rules[label] if not anchor or anchor.search(parse.text, start, end) else ():
                if (filled := self._fill(parse, source, start, end, {})) is not None:
                    parse.plans[gap] = [
                        item
                        for symbol in target
                        for item in ([symbol] if isinstance(symbol, str) else filled[symbol][1])
                    ]
                    break
        return parse.plans[gap]

    def _ends(self, text: str, rest: list[_Symbol], start: int, end: int) -> Iterator[int]:
        """Where a gap may end, given the symbols after it."""
        if not rest:
            yield end
        elif isinstance(rest[0], str):
            while (start := text.find(rest[0], start + 1, end)) >= 0:
                yield start
        elif first := self._firsts.get(rest[0][0]):
            while match := first.search(text, start + 1, end):
                yield (start := match.start())
        elif rest[0][0] == "NOUN":  # it is short, so it starts just before one of its own ends
            for last in self._ends(text, rest[1:], start, end):
                yield from range(max(last - 30, start + 1), last)
        else:
            yield from range(start + 1, end)

    def _fill(
        self, parse: _Parse, symbols: list[_Symbol], start: int, end: int, filled: dict[_Symbol, tuple[str, Plan]]
    ) -> dict[_Symbol, tuple[str, Plan]] | None:
        """The text and plan of each gap, if the symbols cover the span."""
        text = parse.text
        if not symbols:
            return filled if not text[start:end].strip(_PUNCTUATION) else None
        symbol, rest = symbols[0], symbols[1:]
        if isinstance(symbol, str):
            start += text[start : start + 1] == " "
            return (
                self._fill(parse, rest, start + len(symbol), end, filled)
                if text.startswith(symbol, start, end)
                else None
            )
        for middle in self._ends(text, rest, start, end):
            parse.steps += 1
            if parse.steps > _MOST_STEPS:
                return None
            plan = self._plan(parse, Gap(symbol[0], start, middle))
            if plan is None:
                continue
            content = text[start:middle].strip(_PUNCTUATION)
            # A repeated gap is said only once, which would lose its numbers.
            if symbol in filled and (filled[symbol][0] != content or any(map(str.isdigit, content))):
                continue
            if (result := self._fill(parse, rest, middle, end, {symbol: (content, plan)} | filled)) is not None:
                return result
        return None
