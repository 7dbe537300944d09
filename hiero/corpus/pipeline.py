"""Everything between raw text and the decoder, in both directions.

sentence = text.read(line)
results = [decoder.translate(Lattice(piece)) for piece in sentence.pieces]
translation = text.write(sentence, results)
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath, read_lines
from hiero.text.frames import Frames
from hiero.text.normalize import fold_width, lookup_form, tidy
from hiero.text.options import TextOptions
from hiero.text.placeholders import Matcher, generalise
from hiero.text.plans import Sentence
from hiero.text.reader import Reader, arc_weights
from hiero.text.recaser import Recaser
from hiero.text.spacing import Spacer
from hiero.text.spans import Written
from hiero.text.terms import Term, TermFinder
from hiero.text.tokenizer import Tokenizer
from hiero.text.typed_tags import lift_markup
from hiero.text.writer import Decoded, Writer
from unk.model import UnknownWords

_FORMAT = Format("text pipeline", 1)
_BATCH = 10_000  # lines


@dataclass(frozen=True, eq=False)
class TextPipeline:
    source: Tokenizer
    target: Tokenizer
    options: TextOptions
    source_words: Vocabulary
    source_counts: NDArray[np.int32]  # how often training saw each
    anchored_words: frozenset[str]  # a rule may hold these only if it links each to the same word on the other side
    frames: Frames
    recaser: Recaser
    spacer: Spacer

    @property
    def source_language(self) -> str:
        return self.source.language

    @property
    def target_language(self) -> str:
        return self.target.language

    @property
    def default_weights(self) -> dict[str, float]:
        """The features that arcs may carry, with weights to start tuning from."""
        return arc_weights(self.source_language) if self.options.alternatives else {}

    def save(self, folder: StrPath) -> None:
        folder = Path(folder)
        folder.mkdir(exist_ok=True)
        settings = {
            "sides": [[side.language, side.abbreviations] for side in (self.source, self.target)],
            "svm": isinstance(self.source.refine, UnknownWords),
            "options": asdict(self.options),
            "spacing": self.spacer.exceptions,
        }
        arrays: dict[str, NDArray[Any]] = {
            "words": self.source_words.to_array(),
            "counts": self.source_counts,
            "anchored": Vocabulary(sorted(self.anchored_words)).to_array(),
        }
        write_arrays(folder / "text.bin", _FORMAT, arrays, settings)
        if isinstance(self.source.refine, UnknownWords):
            self.source.refine.save(folder / "unknown-words.bin")
        self.recaser.save(folder / "recaser.bin")
        (folder / "claim-frames.txt").write_text(self.frames.grammar, encoding="utf-8")

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        folder = Path(folder)
        stored = ArrayFile(folder / "text.bin", _FORMAT)
        stored.verify()
        words, counts = Vocabulary.load(stored, "words"), stored.array("counts", np.int32)
        finder = UnknownWords.load(folder / "unknown-words.bin") if stored.setting("svm", bool) else None
        try:
            options = TextOptions(**stored.setting("options", dict))
            (source_language, source_abbreviations), target_side = stored.setting("sides", list)
            source, target = (
                Tokenizer(source_language, source_abbreviations, options.terms, finder),
                Tokenizer(*target_side),
            )
        except (ValueError, TypeError):
            raise DamagedFileError(stored.path, "its settings are unreadable") from None
        if len(counts) != len(words):
            raise DamagedFileError(stored.path, "its tables disagree")
        anchored = frozenset(Vocabulary.load(stored, "anchored"))
        frames = Frames(
            "".join(line + "\n" for line in read_lines(folder / "claim-frames.txt")), folder / "claim-frames.txt"
        )
        recaser = Recaser.load(folder / "recaser.bin")
        spacer = Spacer(target.language, stored.setting("spacing", dict))
        return cls(source, target, options, words, counts, anchored, frames, recaser, spacer)

    def sightings(self, word: str) -> int:
        """How often training saw a source word."""
        number = self.source_words.find(word)
        return int(self.source_counts[number]) if number >= 0 else 0

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.source, self.target)

    @cached_property
    def _reader(self) -> Reader:
        return self.reader()

    def reader(self, terms: Sequence[Term] = ()) -> Reader:
        """What `read` uses, but with terms to find."""
        finder = TermFinder(terms, self.source, self.sightings, int(self.source_counts.sum())) if terms else None
        return Reader(self.source, self.matcher, self.frames, self.sightings, self.options, finder)

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.source_language, self.recaser, self.spacer, self.options)

    def read(self, line: str, whole: bool = False) -> Sentence:
        """A raw source line. A blank one has no pieces; with `whole`, as tuning needs, any other has just one."""
        return self._reader.read(line, whole)

    def write(self, sentence: Sentence, results: Sequence[Decoded]) -> str:
        """The raw target line, from the decoder's result for each piece."""
        return self._writer.write(sentence, results)

    def trace(self, sentence: Sentence, results: Sequence[Decoded]) -> Written:
        """What `write` gives, with links between characters."""
        return self._writer.trace(sentence, results)

    def target_words(self, line: str, source: Sentence | None = None) -> list[str]:
        """The look-up forms of a raw target line. Give a reference its `source`, so that their placeholders agree."""
        text = fold_width(tidy(line))
        if source and source.markup and (markup := lift_markup(text, self.matcher.target_recogniser.find)):
            text = markup.text
        if not self.options.entities:
            tokens = self.target.split(text)
        elif source:
            tokens = self.matcher.target_tokens(source.entities, text, self._reader.name_of)[0]
        else:
            tokens = generalise(self.target, self.matcher.target_recogniser, text)
        return [lookup_form(token) for token in tokens]

    def encode_target(self, lines: Iterable[str], words: Vocabulary) -> Ragged:
        """Monolingual text as ids of `words`, which grows."""
        rows = (" ".join(self.target_words(line)) + "\n" for line in lines)
        return Ragged.concatenate([words.encode(block) for block in iter(lambda: "".join(islice(rows, _BATCH)), "")])
