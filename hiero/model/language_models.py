"""A training run's language model, estimated or given, and the stand-in for it that has not seen the dev set."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import InputError
from hiero.core.progress import Progress
from hiero.core.ragged import Ragged
from hiero.corpus.prepare import PreparedCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm import LanguageModel, estimate, load_language_model, pack
from hiero.text.files import StrPath


class EstimatedModel:
    """From the corpus's target side and any monolingual text."""

    def __init__(self, prepared: PreparedCorpus, monolingual: Sequence[str], order: int) -> None:
        self.words, self.order = Vocabulary(prepared.corpus.target_words), order
        self.target, self.monolingual = prepared.corpus.target, prepared.text.encode_target(monolingual, self.words)

    def _estimate(self, parts: list[Ragged], progress: Progress) -> LanguageModel:
        sentences = Ragged.concatenate([part.select(part.lengths > 0) for part in parts])
        return pack(estimate(sentences, self.words, self.order, progress=progress))

    def whole(self, progress: Progress) -> LanguageModel:
        return self._estimate([self.target, self.monolingual], progress)

    def without(self, pairs: NDArray[np.bool_], monolingual: NDArray[np.bool_], progress: Progress) -> LanguageModel:
        return self._estimate([self.target.select(~pairs), self.monolingual.select(~monolingual)], progress)


class GivenModel:
    """From an ARPA or packed file."""

    def __init__(self, path: StrPath, encoding: str) -> None:
        self.path, self.model = path, load_language_model(path, encoding)

    def fitted(self, prepared: PreparedCorpus) -> Self:
        """Check that the model suits the corpus."""
        self.prepared, corpus = prepared, prepared.corpus
        known = np.mean(self.model.words.ids_of(corpus.target_words)[corpus.target.values] >= 0)
        if known < 0.5:
            problem = f"this language model knows only {known:.0%} of the corpus's target words"
            raise InputError(self.path, None, problem, "Build it from hiero tokenize's output in the target language")
        return self

    def whole(self, progress: Progress) -> LanguageModel:
        return self.model

    def without(self, pairs: NDArray[np.bool_], monolingual: NDArray[np.bool_], progress: Progress) -> LanguageModel:
        """The given model, unless it predicts the hidden sentences nearly as well as one that was built on them."""
        own = EstimatedModel(self.prepared, [], self.model.order)
        unaware = own.without(pairs, monolingual, progress)
        hidden = own.target.select(pairs)

        def score(model: LanguageModel) -> float:
            ids = model.words.ids_of(own.words)[hidden.values]
            return float(model.score_sentences(Ragged(ids, hidden.offsets)).sum())

        return unaware if score(self.model) > (2 * score(own.whole(progress)) + score(unaware)) / 3 else self.model
