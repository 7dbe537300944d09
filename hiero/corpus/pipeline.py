"""Everything between raw text and the decoder, in both directions.

sentence = text.read(line)
results = [decoder.translate(Lattice(piece)) for piece in sentence.pieces]
translation = text.write(sentence, results)
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from hiero.core.errors import DamagedFileError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath
from hiero.text.normalize import fold_width, lookup_form, spelling, tidy
from hiero.text.recaser import Recaser
from hiero.text.spacing import Spacer
from hiero.text.tokenizer import Tokenizer

Arc = tuple[int, int, str, Mapping[str, float] | None]


class Decoded(Protocol):
    """The decoder's result for one piece. Source positions are arc numbers."""

    @property
    def words(self) -> Sequence[str]: ...
    @property
    def links(self) -> Sequence[tuple[int, int]]: ...
    @property
    def copied(self) -> Mapping[int, int]: ...


@dataclass(frozen=True)
class Sentence:
    words: list[str]
    tokens: list[str]
    pieces: list[list[Arc]]


class TextPipeline:
    def __init__(self, source: Tokenizer, target: Tokenizer, recaser: Recaser, spacer: Spacer) -> None:
        self.source, self.target, self.recaser, self.spacer = source, target, recaser, spacer
        self.source_language, self.target_language = source.language, target.language
        self.anchored_words: frozenset[str] = frozenset()
        self.default_weights: dict[str, float] = {}

    def save(self, folder: StrPath) -> None:
        folder = Path(folder)
        folder.mkdir(exist_ok=True)
        sides = [[side.language, side.abbreviations] for side in (self.source, self.target)]
        (folder / "text.json").write_text(json.dumps({"sides": sides, "spacing": self.spacer.exceptions}))
        self.recaser.save(folder / "recaser.bin")

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        path = Path(folder) / "text.json"
        try:
            settings = json.loads(path.read_bytes())
            source, target = (Tokenizer(*side) for side in settings["sides"])
            spacer = Spacer(target.language, settings["spacing"])
        except (ValueError, KeyError, TypeError):
            raise DamagedFileError(path, "its settings are unreadable") from None
        return cls(source, target, Recaser.load(path.with_name("recaser.bin")), spacer)

    def read(self, line: str, whole: bool = False) -> Sentence:
        """A raw source line. A blank one has no pieces; with `whole`, as tuning needs, any other has just one."""
        tokens = self.source.split(fold_width(tidy(line)))
        words = [lookup_form(token) for token in tokens]
        arcs: list[Arc] = [(place, place + 1, word, None) for place, word in enumerate(words)]
        return Sentence(words, tokens, [arcs] if arcs else [])

    def write(self, sentence: Sentence, results: Sequence[Decoded]) -> str:
        """The raw target line, from the decoder's result for each piece."""
        if not results:
            return ""
        (result,) = results
        fixed = {target: spelling(sentence.tokens[source]) for target, source in result.copied.items()}
        return self.spacer.join(result.words, self.recaser.recase(result.words, fixed))

    def target_words(self, line: str, source: Sentence | None = None) -> list[str]:
        """The look-up forms of a raw target line. Give a reference its `source`, so that their placeholders agree."""
        return [lookup_form(token) for token in self.target.split(fold_width(tidy(line)))]

    def encode_target(self, lines: Iterable[str], words: Vocabulary) -> Ragged:
        """Monolingual text as ids of `words`, which grows."""
        return words.encode("".join(" ".join(self.target_words(line)) + "\n" for line in lines))
