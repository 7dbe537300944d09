"""The integer-coded parallel corpus, and reading it from tokenised files."""

from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile
from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.text.files import StrPath, read_text_blocks


def read_tokenised(path: StrPath, words: Vocabulary, encoding: str = "utf-8", grow: bool = True) -> Ragged:
    """One row of ids for each line. New words are added to `words`, or without `grow` are -1."""
    return Ragged.concatenate([words.encode(block, grow) for block in read_text_blocks(path, encoding)])


def check_same_length(*files: tuple[StrPath, int]) -> None:
    """Refuse files, given with their line counts, that should be line-aligned and are not."""
    (short, fewest), (long, most) = min(files, key=lambda file: file[1]), max(files, key=lambda file: file[1])
    if fewest != most:
        problem = f"this line has no partner: the file has {most:,} lines, but {short} has {fewest:,}"
        raise InputError(long, fewest + 1, problem, "Make line n of each file belong to the same sentence")


@dataclass(frozen=True)
class ParallelCorpus:
    source: Ragged
    target: Ragged
    source_words: Vocabulary
    target_words: Vocabulary

    @classmethod
    def read(cls, source_path: StrPath, target_path: StrPath, encoding: str = "utf-8") -> Self:
        source_words, target_words = Vocabulary(), Vocabulary()
        source = read_tokenised(source_path, source_words, encoding)
        target = read_tokenised(target_path, target_words, encoding)
        check_same_length((source_path, len(source)), (target_path, len(target)))
        return cls(source, target, source_words, target_words)

    @classmethod
    def load(cls, stored: ArrayFile) -> Self:
        words = Vocabulary.load(stored, "source words"), Vocabulary.load(stored, "target words")
        return cls(Ragged.load(stored, "source"), Ragged.load(stored, "target"), *words)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The form to store in an array file."""
        words = {"source words": self.source_words.to_array(), "target words": self.target_words.to_array()}
        return self.source.to_arrays("source") | self.target.to_arrays("target") | words

    def __len__(self) -> int:
        return len(self.source)

    def select(self, pairs: NDArray[Any] | slice) -> Self:
        return replace(self, source=self.source.select(pairs), target=self.target.select(pairs))
