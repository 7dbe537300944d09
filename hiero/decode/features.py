"""Features beyond those that rules carry: language models, and the base classes for others."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.context import ContextScorer
from hiero.decode.feature import PythonScorer, Scorer
from hiero.decode.ngram_scorer import NgramScorer
from hiero.lm import LanguageModel


class WordIds:
    """Gives each word of a rule table its id among a model's `words`, or -1. Expected tables are looked up once.

    With `classes`, it gives the element at that id instead.
    """

    def __init__(self, words: Vocabulary, classes: NDArray[np.int32] | None = None) -> None:
        self.words, self.classes = words, classes
        self._kept: dict[Vocabulary, NDArray[np.int32]] = {}

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:
        self._kept.update({words: self(words) for words in vocabularies})

    def __call__(self, words: Vocabulary) -> NDArray[np.int32]:
        ids = self._kept.get(words)
        if ids is not None and len(ids) == len(words):
            return ids
        ids = self.words.ids_of(words)
        return ids if self.classes is None else self.classes[ids]


class ContextFeature(ABC):
    """Values that depend on a rule and on where in the input it is used."""

    names: Sequence[str]

    @abstractmethod
    def scorer(self, weights: Sequence[float]) -> ContextScorer:
        """A working copy for one thread."""

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:  # noqa: B027
        """Prepare for target words that every sentence will use."""


class Feature(ABC):
    """A feature whose value depends on target words beyond a single rule."""

    name: str
    scale: float = 1.0  # its value is this times the scorer's
    lasting_states = False  # whether a state means the same in every sentence and thread, so that it may be cached
    reads: Sequence[str] = ()  # features of rules that are its input, and are not scored themselves

    @abstractmethod
    def scorer(self) -> Scorer:
        """A working copy for one thread."""

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:  # noqa: B027
        """Prepare for target words that every sentence will use."""


class NgramFeature(Feature):
    """The log10 probability of the output, with its sentence markers."""

    lasting_states = True

    def __init__(self, model: LanguageModel, name: str, scale: float = 1.0) -> None:
        self.model, self.name, self.scale = model, name, scale
        self._ids = WordIds(model.words)

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:
        self._ids.expect(vocabularies)

    def scorer(self) -> Scorer:
        return NgramScorer(self.model, self._ids)


class PythonFeature(Feature):
    """A phrase's score is the sum of its words' scores and of a correction for each join.

    That sum must not depend on the order of the joins. The sentence markers come as words. A state is any hashable
    object, and phrases with equal states recombine. A score of -inf forbids the phrase.
    """

    @abstractmethod
    def word(self, text: str) -> tuple[Hashable, float]:
        """The state and score of a one-word phrase."""

    @abstractmethod
    def join(self, first: Any, second: Any) -> tuple[Hashable, float]:
        """The state of one phrase followed by another, and the correction."""

    def scorer(self) -> Scorer:
        return PythonScorer(self)
