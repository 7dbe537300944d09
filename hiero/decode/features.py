"""The stateful features: language models, and the base class for features written in Python."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.feature import PythonScorer, Scorer
from hiero.decode.ngram_scorer import NgramScorer
from hiero.lm import LanguageModel


class Feature(ABC):
    """A feature whose value depends on target words beyond a single rule."""

    name: str
    scale: float = 1.0  # its value is this times the scorer's
    lasting_states = False  # whether a state means the same in every sentence and thread, so that it may be cached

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
        self._ids: dict[Vocabulary, NDArray[np.int32]] = {}

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:
        self._ids.update({words: self._model_ids(words) for words in vocabularies if words not in self._ids})

    def _model_ids(self, words: Vocabulary) -> NDArray[np.int32]:
        ids = self._ids.get(words)
        return ids if ids is not None and len(ids) == len(words) else self.model.words.ids_of(words)

    def scorer(self) -> Scorer:
        return NgramScorer(self.model, self._model_ids)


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
