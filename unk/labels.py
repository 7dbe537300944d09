"""The labelled format of Jiang, Xu, Lin and Zhang (2011): a candidate in its context, one a line.

    +1 将/d/O 聚/v/B-S 醚/n/B-I 酮/n/B-E 加热/v/O

The label is +1 for a word, -1 for none, and 0 to ask for a score. A candidate of one token has only B-S.
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from hiero.core.errors import InputError

_LABELS = {"+1": 1, "1": 1, "-1": -1, "0": 0}
_MARKS = {"O": "O", "B-S": "S", "B-I": "I", "B-E": "E"}
_CONTEXT = 2  # tokens on each side


class Example(NamedTuple):
    label: int
    tokens: list[str]
    tags: list[str]
    first: int
    stop: int  # the candidate is tokens[first:stop]

    @property
    def span(self) -> tuple[int, int]:
        return len("".join(self.tokens[: self.first])), len("".join(self.tokens[: self.stop]))

    def __str__(self) -> str:
        marks = ["O"] * len(self.tokens)
        marks[self.first : self.stop] = ["B-S", *["B-I"] * (self.stop - self.first - 2), "B-E"][
            : self.stop - self.first
        ]
        fields = map("/".join, zip(self.tokens, self.tags, marks, strict=True))
        return " ".join([f"{self.label:+}" if self.label else "0", *fields])


def read_examples(lines: Iterable[str], path: str | os.PathLike[str]) -> Iterator[Example]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        label, *items = line.split()
        fields = [item.rsplit("/", 2) for item in items]
        if label not in _LABELS:
            raise InputError(path, number, f"{label[:20]!r} is not a label", "Start the line with +1, -1 or 0")
        if any(len(field) != 3 or not field[0] or field[2].upper() not in _MARKS for field in fields):
            raise InputError(
                path, number, "a token is malformed", "Write each as word/POS/tag, with O, B-S, B-I or B-E"
            )
        candidate = re.fullmatch("O*(S(?:I*E)?)O*", "".join(_MARKS[field[2].upper()] for field in fields))
        if not candidate:
            raise InputError(path, number, "the tags do not mark one candidate", "Tag one run B-S, B-I ..., B-E")
        yield Example(
            _LABELS[label], [field[0] for field in fields], [field[1] for field in fields], *candidate.span(1)
        )


def examples_from(tokens: list[str], tags: list[str], words: list[str]) -> Iterator[Example]:
    """Each of `words` that is a run of several tokens, and the same window with one boundary moved."""
    number_at = {offset: number for number, offset in enumerate(accumulate(map(len, tokens), initial=0))}
    end = 0
    for word in words:
        first, stop = number_at.get(end), number_at.get(end := end + len(word))
        if first is None or stop is None or stop - first < 2:
            continue
        low, high = max(first - _CONTEXT, 0), min(stop + _CONTEXT, len(tokens))
        moved = (first - 1, stop), (first, stop + 1), (first + 1, stop), (first, stop - 1)
        for label, (start, finish) in [(1, (first, stop)), *((-1, span) for span in moved)]:
            if low <= start < finish - 1 < high:
                yield Example(label, tokens[low:high], tags[low:high], start - low, finish - low)
