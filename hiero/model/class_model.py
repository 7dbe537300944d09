"""A language model over word classes, which knows what kinds of words follow each other where the words are rare."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START, Vocabulary
from hiero.decode.feature import Scorer
from hiero.decode.features import Feature, WordIds
from hiero.decode.ngram_scorer import NgramScorer
from hiero.lm import LanguageModel, estimate, pack

FORMAT = Format("word classes", 1)
CLASS_WEIGHTS = {"ClassModel": 0.65, "WordPenalty": -4.3}  # a second language model makes every word dearer
CLASSES, TABLE = "classes.bin", "class-lm.bin"
_CLASS_COUNT, _ORDER = 150, 6


class ClassModel(Feature):
    """`classes` has an id of `table` for each of `words`, and last for any other word."""

    name, lasting_states = "ClassModel", True

    def __init__(self, words: Vocabulary, classes: NDArray[np.int32], table: LanguageModel) -> None:
        self.words, self.classes, self.table = words, classes, table
        self._ids = WordIds(words, classes)

    @classmethod
    def train(cls, text: Ragged, words: Vocabulary) -> Self:
        """Words that occur only once share a class, with each other and with unknown words."""
        from align.classes import induce_classes  # translating does without the aligners

        common = np.flatnonzero(np.bincount(text.values, minlength=len(words)) > 1)
        numbers = np.full(len(words), len(common), np.int32)
        numbers[common] = np.arange(len(common))
        text = Ragged(numbers[text.values], text.offsets)
        classes, names = induce_classes(text, len(common) + 1, _CLASS_COUNT), Vocabulary(map(str, range(_CLASS_COUNT)))
        table = pack(estimate(Ragged(classes[text.values], text.offsets), names, _ORDER))
        markers = [SENTENCE_START, SENTENCE_END]
        ids = np.concatenate([[*map(table.words.find, markers)], table.words.ids_of(names)[classes]], dtype=np.int32)
        return cls(Vocabulary([*markers, *words.decode(common)]), ids, table)

    def save(self, folder: Path) -> None:
        write_arrays(folder / CLASSES, FORMAT, {"words": self.words.to_array(), "classes": self.classes}, {})
        self.table.save(folder / TABLE)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = ArrayFile(folder / CLASSES, FORMAT)
        words, classes = Vocabulary.load(stored, "words"), stored.array("classes", np.int32)
        if len(classes) != len(words) + 1:
            raise DamagedFileError(stored.path, "its parts do not fit together")
        return cls(words, classes, LanguageModel.load(folder / TABLE))

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:
        self._ids.expect(vocabularies)

    def scorer(self) -> Scorer:
        return NgramScorer(self.table, self._ids)
