"""What extraction does to one piece of a corpus in each of its passes, on whichever machine that piece goes to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hiero.core.ragged import Ragged
from hiero.grammar.aligned import AlignedCorpus
from hiero.grammar.count_model import CountModel
from hiero.grammar.filtering import InputFilter
from hiero.grammar.limits import Limits
from hiero.grammar.passes import Passes
from hiero.grammar.records import RuleStream
from hiero.grammar.scorer import RuleScorer
from hiero.grammar.senses import Senses

_TOKENS_PER_BUCKET = 1000
_MAX_BUCKETS = 1 << 14

Records = NDArray[np.uint8]
Keys = NDArray[np.uint64]


class Recipe(NamedTuple):
    limits: Limits
    source_word_count: int
    target_word_count: int
    wanted: Ragged | None
    scoring: tuple[Any, int | None, float, float]  # the features, and the limits on rules
    only_repeated: bool
    smooth: bool
    count_model: CountModel | None
    senses: Senses | None


class PieceWorker:
    """`arrays` are those of an `AlignedCorpus`. Any number of threads may share one."""

    def __init__(self, arrays: Mapping[str, ArrayLike], recipe: Recipe) -> None:
        self.arrays, self.recipe = {name: np.asarray(array) for name, array in arrays.items()}, recipe
        self._aligned = aligned = AlignedCorpus(self.arrays, recipe.limits, recipe.target_word_count)
        wanted = None if recipe.wanted is None else InputFilter(aligned, recipe.wanted, recipe.source_word_count)
        self.passes = Passes(aligned, recipe.source_word_count, wanted)
        self.tokens = len(self.arrays["words"])
        self.bucket_count = min(1 << (self.tokens // _TOKENS_PER_BUCKET).bit_length(), _MAX_BUCKETS)

    def extract(self, shard: range, keep: Callable[[Records], None]) -> Keys:
        """Pass on the instances that start in `shard`, and return a sample of their source keys."""
        position, keys, rarity = shard.start, [], 1 + self.tokens // self.bucket_count // 4
        while position < shard.stop:
            records, position = self.passes.extract(position, shard.stop)
            keys.append(self.passes.sample_keys(records, rarity))
            keep(records)
        return np.concatenate(keys)

    def bounds(self, samples: Sequence[Keys]) -> Keys:
        """Source keys that cut the instances into even buckets."""
        keys = np.sort(np.concatenate([np.zeros(1, np.uint64), *samples]))
        return keys[np.arange(self.bucket_count) * len(keys) // self.bucket_count]

    def count(self, records: Records, bounds: Keys, keep: Callable[[Records], None]) -> NDArray[np.int64] | None:
        """Pass on a bucket's instances with the counts of their target sides. Return what smoothing needs."""
        classes = self.passes.count_classes(records) if self.recipe.smooth else None
        keep(records[: self.passes.count_targets(records, bounds)])
        return classes

    def score(self, records: Records, discounts: list[float]) -> RuleStream:
        recipe = self.recipe
        scorer = RuleScorer(
            self._aligned,
            *recipe.scoring,
            discounts,
            only_repeated=recipe.only_repeated,
            count_model=recipe.count_model,
            senses=recipe.senses,
        )
        return self.passes.score(records, scorer)
