"""Reading the text that training is given, and refusing what would waste the run."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple, Self

from hiero.core.errors import HieroError, InputError
from hiero.corpus.parallel import check_same_length
from hiero.text.files import StrPath, read_lines
from hiero.text.languages import UNSPACED
from hiero.text.pair_files import PairFile, holds_pairs, read_pair_file
from hiero.text.tables import Row

TextSource = StrPath | Iterable[str]  # a file, or its lines
Corpus = StrPath | Sequence[TextSource]  # files with both languages, and line-aligned texts two by two

_LANGUAGE_SAMPLE = 2000  # lines


def _name(source: TextSource, role: str) -> StrPath:
    return source if isinstance(source, str | os.PathLike) else role


def _lines(source: TextSource, role: str, encoding: str) -> Iterator[str]:
    has_text = False
    for line in read_lines(source, encoding) if isinstance(source, str | os.PathLike) else source:
        if not isinstance(line, str):
            raise HieroError(f"Give {role} as the path of a file or as a list of strings.")
        has_text = has_text or bool(line.strip())
        yield line.replace("\n", " ")
    if not has_text:
        raise InputError(_name(source, role), None, "there is no text in it", "Give one sentence on each line")


class Text(NamedTuple):
    name: StrPath  # for messages
    lines: Sequence[str]

    @classmethod
    def read(cls, source: TextSource, role: str, encoding: str) -> Self:
        return cls(_name(source, role), list(_lines(source, role, encoding)))

    def check_language(self, language: str) -> None:
        """Catch swapped files: Chinese or Japanese that is declared as a language written with spaces."""
        from hiero.tune.scoring import tokeniser_for_text

        script = tokeniser_for_text(self.lines[:: len(self.lines) // 500 + 1])
        if script in ("zh", "ja-mecab") and language not in UNSPACED:
            problem = f"this is {'Chinese' if script == 'zh' else 'Japanese'} text, but its language is {language}"
            raise InputError(self.name, None, problem, "Check the languages, and give the source file first")


def stream_text(source: TextSource, role: str, language: str, encoding: str) -> Iterator[str]:
    """The lines of a text that may be too large to hold. The first ones are checked to be in its language."""
    lines = _lines(source, role, encoding)
    first = Text(_name(source, role), list(islice(lines, _LANGUAGE_SAMPLE)))
    first.check_language(language)
    return chain(first.lines, lines)


def _aligned_rows(sides: Sequence[TextSource], roles: Sequence[str], encoding: str) -> Iterator[Row]:
    pairs = enumerate(zip_longest(*(_lines(*side, encoding) for side in zip(sides, roles, strict=True))), 1)
    for number, pair in pairs:
        if None not in pair:
            yield Row(number, *pair)
            continue
        rest = [source or target or "" for source, target in chain([pair], (pair for _, pair in pairs))]
        if any(map(str.strip, rest)):  # editors leave blank lines at the end of a file
            lengths = (number - 1 + len(rest) * (line is not None) for line in pair)
            check_same_length(*zip(map(_name, sides, roles), lengths, strict=True))


def _checked(rows: Iterator[Row], names: Sequence[StrPath], languages: Sequence[str]) -> Iterator[Row]:
    first = list(islice(rows, _LANGUAGE_SAMPLE))
    if not first:
        raise InputError(names[0], None, "there is no text in it", "Give a file of sentences and their translations")
    Text(names[0], [row.source for row in first]).check_language(languages[0])
    Text(names[1], [row.target for row in first]).check_language(languages[1])
    yield from chain(first, rows)


def read_corpus(corpus: Corpus, role: str, languages: Sequence[str], encoding: str) -> list[tuple[StrPath, PairFile]]:
    """Each part with its name. The rows are read as they are asked for."""
    waiting = [corpus] if isinstance(corpus, str | os.PathLike) else list(corpus)
    if not waiting:
        raise HieroError(f"Give the {role}: a file such as a TMX, or a source text and its translation.")
    parts = []
    while waiting:
        first = waiting.pop(0)
        if waiting and not any(holds_pairs(_name(source, "")) for source in (first, waiting[0])):
            sides, roles = (first, waiting.pop(0)), [f"the {role}'s {side} side" for side in ("source", "target")]
            names, unit, rows = list(map(_name, sides, roles)), "line", _aligned_rows(sides, roles, encoding)
        elif isinstance(first, str | os.PathLike):
            # A lone file of running text must not be cut in two at its commas.
            names, (unit, rows) = (
                [first, first],
                read_pair_file(first, languages, encoding, tabs=not holds_pairs(first)),
            )
        else:
            raise HieroError(f"Give the lines of the {role} as a pair: the source text and the target text.")
        parts.append((_name(first, f"the {role}"), PairFile(unit, _checked(rows, names, languages))))
    return parts


class Bitext(NamedTuple):
    source: Text
    target: Text

    @classmethod
    def read(cls, corpus: Corpus, role: str, languages: Sequence[str], encoding: str) -> Self:
        rows = [row for _, part in read_corpus(corpus, role, languages, encoding) for row in part.rows]
        return cls(Text(role, [row.source for row in rows]), Text(role, [row.target for row in rows]))

    def pairs(self, lines: Iterable[int]) -> list[tuple[str, str]]:
        return [(self.source.lines[line], self.target.lines[line]) for line in lines]
