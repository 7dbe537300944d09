"""Cutting raw lines into the units that systems vote on. A number, date, reference sign or code is one unit."""

import re
from bisect import bisect
from itertools import accumulate, pairwise

from hiero.text.entities.entity import Entity
from hiero.text.entities.recogniser import Recogniser
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.tokenizer import CJK, Tokenizer

_LETTER = f"[^\\W{CJK}]"
# What stays whole although the tokeniser would cut it.
_BOND = re.compile(
    rf"[-'’](?<={_LETTER}.)(?={_LETTER})"  # compounds and contractions
    r"|(?<=\d)(?:[-–~.,:/ ]|[.,] (?=\d{3}\b))(?=\d)"  # digits with one sign between them
    r"|(?<=\d) (?=(?:thousand|[mb]illi[oa]\w+|trillion)\b)",
    re.IGNORECASE,
)
_SIGN = r"\d+[a-z]?['’′]*"
_SIGNS = re.compile(rf"\( ?{_SIGN}(?: ?[,;、] ?{_SIGN})* ?\)", re.IGNORECASE)  # whatever word they follow
_DIGITS = re.compile(r"\d+(?:(?:[.,]|,? (?=\d{3}\b))\d+)*")
_GROUPING = re.compile(r"[., ]+(?=\d{3}(?!\d))")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")


def _numbers(text: str) -> tuple[str, ...]:
    """With one style of separators, since systems differ in that."""
    return tuple(_GROUPING.sub("", digits).replace(",", ".") for digits in _DIGITS.findall(text))


def _spelled_numbers(entity: Entity) -> tuple[str, ...]:
    return _numbers(";".join(number.digits for number in entity.numbers if number.spelled))


class Cutter:
    """`numbers` has the numbers in each word that was met and has any: "5" for "five" as for "(5)"."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.numbers: dict[str, tuple[str, ...]] = {}
        self._tokenizer = Tokenizer(language)
        self._recogniser = Recogniser(language, self._tokenizer.segmenter, dates=True, bounds=False)
        self._words: dict[str, str] = {}

    def _word(self, marked: str) -> str:
        if numbers := _numbers(marked):  # a look-up form would make 10⁶ equal to 106, and 5 mW to 5 MW
            word = _IDLE_SPACE.sub("", spelling(marked)).replace(" ", "_")
            self.numbers[word] = numbers
        else:
            word = lookup_form(marked)
        self._words[marked] = word
        return word

    def cut(self, line: str) -> tuple[list[str], list[str]]:
        """Each unit as it was written, with the space before it, and as the word that is voted for."""
        written = " " + tidy(line)
        text = fold_width(written[1:])
        if not text:
            return [], []
        tokens, entities = self._tokenizer.split(text), self._recogniser.find(text)
        spans = [(entity.start, entity.end) for entity in entities]
        spans += [(bond.start() - 1, bond.end() + 1) for bond in _BOND.finditer(text)]
        spans += [signs.span() for signs in _SIGNS.finditer(text)]
        # The places are those of `written`, which starts one early.
        inside = {place for start, end in spans for place in range(start + 2, end + 1)}
        edges = [edge for edge in accumulate(map(len, tokens), initial=0) if edge not in inside]
        marked, known = "".join(tokens), self._words.get
        words = [known(marked[start:end]) or self._word(marked[start:end]) for start, end in pairwise(edges)]
        for entity in entities:
            if numbers := _spelled_numbers(entity):
                self.numbers.setdefault(words[bisect(edges, entity.start + 1) - 1], numbers)
        return [written[start:end] for start, end in pairwise(edges)], words
