"""Reading the text that training is given, and refusing what would waste the run."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from hiero.core.errors import HieroError, InputError
from hiero.corpus.parallel import check_same_length
from hiero.text.files import StrPath, read_lines
from hiero.text.languages import UNSPACED
from hiero.tune.scoring import tokeniser_for_text

TextSource = StrPath | Iterable[str]  # a file, or its lines


class Text(NamedTuple):
    name: StrPath  # for messages
    lines: Sequence[str]

    @classmethod
    def read(cls, source: TextSource, role: str, encoding: str) -> Self:
        if isinstance(source, str | os.PathLike):
            text = cls(source, list(read_lines(source, encoding)))
        else:
            text = cls(role, list(source))
            if not all(isinstance(line, str) for line in text.lines):
                raise HieroError(f"Give {role} as the path of a file or as a list of strings.")
        if not any(map(str.strip, text.lines)):
            raise InputError(text.name, None, "there is no text in it", "Give one sentence on each line")
        return text

    def check_language(self, language: str) -> None:
        """Catch swapped files: Chinese or Japanese that is declared as a language written with spaces."""
        script = tokeniser_for_text(self.lines[:: len(self.lines) // 500 + 1])
        if script in ("zh", "ja-mecab") and language not in UNSPACED:
            problem = f"this is {'Chinese' if script == 'zh' else 'Japanese'} text, but its language is {language}"
            raise InputError(self.name, None, problem, "Check the languages, and give the source file first")


class Bitext(NamedTuple):
    source: Text
    target: Text

    @classmethod
    def read(cls, sides: Sequence[TextSource], role: str, languages: Sequence[str], encoding: str) -> Self:
        if isinstance(sides, str | os.PathLike) or len(sides) != 2:
            raise HieroError(f"Give the {role} as a pair: the source text and the target text.")
        source = Text.read(sides[0], f"the {role}'s source side", encoding)
        target = Text.read(sides[1], f"the {role}'s target side", encoding)
        shared = min(len(source.lines), len(target.lines))
        source, target = (  # editors leave blank lines at the end of a file
            side if any(map(str.strip, side.lines[shared:])) else Text(side.name, side.lines[:shared])
            for side in (source, target)
        )
        check_same_length((source.name, len(source.lines)), (target.name, len(target.lines)))
        source.check_language(languages[0])
        target.check_language(languages[1])
        return cls(source, target)

    def pairs(self, lines: Iterable[int]) -> list[tuple[str, str]]:
        return [(self.source.lines[line], self.target.lines[line]) for line in lines]
