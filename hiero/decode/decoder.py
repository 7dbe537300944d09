"""The decoder as Python sees it."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError
from hiero.decode.features import Feature
from hiero.decode.rule_scorer import RuleCache
from hiero.decode.search import Search
from hiero.decode.system import RuleTable, System, standard_system
from hiero.decode.translation import NBest, Translation
from hiero.grammar.lattice import Lattice
from hiero.grammar.source import RuleSource
from hiero.lm import LanguageModel

Input = Sequence[str] | Lattice

DEFAULT_POP_LIMIT = 200
MAX_INPUT_WORDS = 100_000
MAX_WEIGHT = 1e15  # scores are 32-bit floats, and products of two such numbers must still add up
_RULE_CACHE_BYTES = 128 << 20
_TINY_LIST_POP_LIMIT = 10_000  # for an n-best list of a tiny parse, unless less than the default was asked for
_HANDICAP = 1000  # what search takes off a last-resort rule, in units of the largest weight


class NoTranslationError(HieroError):
    """The rules cannot cover the input."""


class Decoder:
    """Translates tokenised sentences or lattices. Any number of threads may share one decoder.

    `options` go to `standard_system`. A feature with no weight has weight 0. A `pop_limit` of 0 turns pruning off.
    """

    def __init__(
        self,
        grammars: Sequence[RuleSource | RuleTable] | System,
        language_models: Sequence[LanguageModel | Feature] = (),
        weights: Mapping[str, float] | None = None,
        *,
        pop_limit: int = DEFAULT_POP_LIMIT,
        **options: Any,
    ) -> None:
        if not (pop_limit == 0 or pop_limit >= 1):
            raise ValueError("pop_limit must be at least 1, or 0 for no pruning")
        self.system = (
            grammars if isinstance(grammars, System) else standard_system(grammars, language_models, **options)
        )
        self.pop_limit = pop_limit
        self._set_weights(weights or {})

    def _set_weights(self, weights: Mapping[str, float]) -> None:
        self.weights = {name: float(weights.get(name, 0)) for name in self.feature_names}
        if not all(abs(weight) <= MAX_WEIGHT for weight in self.weights.values()):
            raise ValueError(f"weights must be finite, and within {MAX_WEIGHT:g}")
        self._handicap = _HANDICAP * (max(map(abs, self.weights.values())) or 1)
        self._idle: list[Search] = []
        self._cache = RuleCache() if all(feature.lasting_states for feature in self.system.features) else None

    @property
    def feature_names(self) -> list[str]:
        return self.system.feature_names

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        decoder = copy.copy(self)
        decoder._set_weights(weights)
        return decoder

    def with_feature(self, feature: Feature, weight: float, pop_limit: int) -> Self:
        """A decoder that one more stateful feature steers."""
        decoder = copy.copy(self)
        decoder.system, decoder.pop_limit = self.system.with_feature(feature), pop_limit
        decoder._set_weights({**self.weights, feature.name: weight})
        return decoder

    def _lattice(self, source: Input) -> Lattice:
        if isinstance(source, str):
            raise TypeError("the decoder takes a list of words, not a string")
        lattice = source if isinstance(source, Lattice) else Lattice.from_words(source)
        if max(len(lattice), lattice.last_position - 2) > MAX_INPUT_WORDS:
            raise HieroError(f"The input has more than {MAX_INPUT_WORDS:,} words. Put one sentence on each line.")
        unknown = {name for features in lattice.arc_features for name in features or ()} - self.system.columns.keys()
        if unknown:
            raise ValueError(f"pass the lattice's features as arc_features: {sorted(unknown)}")
        return lattice

    def _without_handicap(self, features: NDArray[np.float64], scores: list[float]) -> list[float]:
        """The true scores of the first translations: those that use the fewest last-resort rules."""
        true = features @ np.array([*self.weights.values()])
        uses = np.rint((true - scores) / self._handicap)
        return (true if uses[0] else np.array(scores))[uses == uses[0]].tolist()

    def nbest(self, source: Input, count: int, *, describe: int = 1) -> NBest:
        """Up to `count` distinct translations. The first `describe` of them come with links and a derivation."""
        if count < 1 or describe < 0:
            raise ValueError("count must be at least 1, and describe at least 0")
        lattice = self._lattice(source)
        if self._cache is not None and self._cache.size > _RULE_CACHE_BYTES:
            self._cache = RuleCache()
        try:
            search = self._idle.pop()
        except IndexError:
            search = Search(self.system, self.weights, self._handicap)
        limit = self.pop_limit
        tiny_limit = max(limit, _TINY_LIST_POP_LIMIT) if limit >= DEFAULT_POP_LIMIT else limit
        texts, features, scores, derivations = search.run(lattice, self._cache, limit, tiny_limit, count, describe)
        self._idle.append(search)
        if not texts:
            raise NoTranslationError("The rules cannot cover the input. Allow glue and pass-through rules.")
        if any(table.last_resort for table in self.system.tables):
            scores = self._without_handicap(features, scores)
            texts, features, derivations = texts[: len(scores)], features[: len(scores)], derivations[: len(scores)]
        described = [
            Translation(texts[rank], scores[rank], features[rank], steps, self.system, lattice)
            for rank, steps in enumerate(derivations)
        ]
        return NBest(texts, features, np.array(scores), described)

    def translate(self, source: Input) -> Translation:
        return self.nbest(source, 1).best
