"""What is done to the systems' raw lines first: checking them, cutting them into blocks, and finding strays."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np

from hiero.core.errors import HieroError, InputError
from hiero.corpus.parallel import check_same_length
from hiero.text.files import StrPath, read_saved_lines
from hiero.text.tokenizer import CJK

Texts = Sequence[Sequence[str]]  # the lines of each system
Systems = Mapping[str, Sequence[str]]  # the same, by name

MOST_SYSTEMS = 50
LONGEST_LINE = 100_000  # characters

_COMPRESSED = re.compile(r"\.(?:gz|xz|bz2|zst)$")
_ROUGH_WORDS = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
_SAMPLE = 300  # lines on which agreement is measured
_LEAST_PAIRS = 200  # of words; in less text, agreement is too much a matter of chance
_STRAY = 0.15  # of the usual agreement


def system_name(path: StrPath) -> str:
    return _COMPRESSED.sub("", Path(path).name)


def read_systems(
    paths: Sequence[StrPath], references: Sequence[StrPath] = (), encoding: str = "utf-8"
) -> tuple[dict[str, list[str]], list[list[str]]]:
    """The lines of each system, by its file's name, and those of each reference."""
    named: dict[str, StrPath] = {}
    for path in paths:
        if (name := system_name(path)) in named:
            problem = f"systems are known by their file names, and {named[name]} has this one too"
            raise InputError(path, None, problem, "Give each system's file a name of its own")
        named[name] = path
    texts = {path: list(read_saved_lines(path, encoding)) for path in dict.fromkeys([*paths, *references])}
    shortest = min(map(len, texts.values()))
    for path, lines in texts.items():
        if not any(map(str.strip, lines[shortest:])):  # blank lines that an editor left at the end
            del lines[shortest:]
        if number := _first_too_long(lines):
            problem = f"the line has more than {LONGEST_LINE:,} characters"
            raise InputError(path, number, problem, "Put one sentence on each line")
    check_same_length(*((path, len(lines)) for path, lines in texts.items()))
    return {name: texts[path] for name, path in named.items()}, [texts[path] for path in references]


def _first_too_long(lines: Sequence[str]) -> int:
    return next((number for number, line in enumerate(lines, 1) if len(line) > LONGEST_LINE), 0)


def check_texts(systems: Systems, references: Texts = ()) -> None:
    if not isinstance(systems, Mapping) or not all(isinstance(name, str) for name in systems):
        raise HieroError("Give the systems as a dictionary from each one's name to its list of lines.")
    if not 1 <= len(systems) <= MOST_SYSTEMS:
        raise HieroError(f"There are {len(systems)} systems. Give from 1 to {MOST_SYSTEMS}.")
    named = [*systems.items(), *((f"reference {number}", lines) for number, lines in enumerate(references, 1))]
    for name, lines in named:
        if isinstance(lines, str) or not all(isinstance(line, str) for line in lines):
            raise HieroError(f"The text of {name} is not a list of lines. Give one string for each sentence.")
        if number := _first_too_long(lines):
            raise HieroError(f"Line {number} of {name} has over {LONGEST_LINE:,} characters. Give one sentence a line.")
    check_same_length(*((name, len(lines)) for name, lines in named))


def named_like(systems: Systems, known: Sequence[str]) -> Systems:
    """With each name in the letter case that it has in `known`, unless case tells two names apart."""
    spellings = {name.casefold(): name for name in known}
    renamed = {spellings.get(name.casefold(), name): lines for name, lines in systems.items()}
    return renamed if (len(spellings), len(renamed)) == (len(known), len(systems)) else systems


def line_sizes(texts: Texts) -> list[int]:
    """About how much memory each sentence needs, in bytes of text. With many systems, their pairs count most."""
    crowding = max(len(texts) // 5, 2) / 2
    return [
        int(crowding * sum(len(line.encode(errors="replace")) + 8 for line in row)) for row in zip(*texts, strict=True)
    ]


def blocks(texts: Texts, size: int) -> list[slice]:
    """Runs of sentences of about equal size, and not much more than `size`."""
    totals = np.cumsum(line_sizes(texts))
    if not len(totals):
        return []
    count = -(-totals[-1] // size)
    edges = np.unique([0, *totals.searchsorted(totals[-1] * np.arange(1, count) / count), len(totals)])
    return [slice(*edge) for edge in pairwise(edges.tolist())]


def strays(texts: Texts) -> list[int]:
    """The systems that share almost no pair of words with any other, while most others share many.

    Such a file is in another language, or its lines are shifted.
    """
    step = len(texts[0]) // _SAMPLE + 1
    pairs = [[set(pairwise(_ROUGH_WORDS.findall(line.lower()))) for line in lines[::step]] for lines in texts]
    agreement = np.full(len(texts), np.nan)
    for one, two in combinations(range(len(texts)), 2):
        both = [(first, second) for first, second in zip(pairs[one], pairs[two], strict=True) if first and second]
        if (size := sum(len(first) + len(second) for first, second in both)) >= 2 * _LEAST_PAIRS:
            shared = sum(len(first & second) for first, second in both)
            agreement[[one, two]] = np.fmax(agreement[[one, two]], shared / size)
    if np.isnan(agreement).all():
        return []
    return np.flatnonzero(agreement < _STRAY * np.nanmedian(agreement)).tolist()


def silenced(texts: Texts, systems: Sequence[int]) -> Texts:
    """With these systems' lines emptied, except where no other system has one."""
    heard = [lines for system, lines in enumerate(texts) if system not in systems]
    answered = [any(lines[row].strip() for lines in heard) for row in range(len(texts[0]))]
    return [
        ["" if done else line for line, done in zip(lines, answered, strict=True)] if system in systems else lines
        for system, lines in enumerate(texts)
    ]
