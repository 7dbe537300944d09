"""The decoder as Python sees it."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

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
_RULE_CACHE_BYTES = 128 << 20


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
        if pop_limit < 0:
            raise ValueError("pop_limit cannot be negative")
        self.system = (
            grammars if isinstance(grammars, System) else standard_system(grammars, language_models, **options)
        )
        self.pop_limit = pop_limit
        self._set_weights(weights or {})

    def _set_weights(self, weights: Mapping[str, float]) -> None:
        self.weights = {name: float(weights.get(name, 0)) for name in self.feature_names}
        if not all(map(math.isfinite, self.weights.values())):
            raise ValueError("weights must be finite")
        self._idle: list[Search] = []
        self._cache = RuleCache() if all(feature.lasting_states for feature in self.system.features) else None

    @property
    def feature_names(self) -> list[str]:
        return self.system.feature_names

    def with_weights(self, weights: Mapping[str, float]) -> Self:
        decoder = copy.copy(self)
        decoder._set_weights(weights)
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
            search = Search(self.system, self.weights)
        texts, features, scores, derivations = search.run(lattice, self._cache, self.pop_limit, count, describe)
        self._idle.append(search)
        if not texts:
            raise NoTranslationError("The rules cannot cover the input. Allow glue and pass-through rules.")
        described = [
            Translation(texts[rank], scores[rank], features[rank], steps, self.system, lattice)
            for rank, steps in enumerate(derivations)
        ]
        return NBest(texts, features, np.array(scores), described)

    def translate(self, source: Input) -> Translation:
        return self.nbest(source, 1).best
