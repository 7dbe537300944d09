"""How forced alignment runs, and what becomes of its counts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hiero.core.errors import HieroError

if TYPE_CHECKING:
    from hiero.grammar.count_model import CountModel

MODELS = ("count", "interpolated", "features")
MOST_DERIVATIONS = 10_000
# A singleton's ln p: a part for the rule and a part for each of its words. The values are the paper's.
SINGLETONS = {"length": (0.0, -5.0), "fixed": (-20.0, 0.0)}


@dataclass(frozen=True)
class ForcedAlignment:
    """The `count` model has just the rules that the `nbest` derivations of the training pairs use.

    `interpolated` has the same rules, and mixes their logarithms with the heuristic ones, giving the count model
    `weight`. `features` keeps the heuristic model whole, and leaves the mixing to tuning.
    """

    model: str = "count"
    singletons: str = "length"
    nbest: int = 100
    weight: float = 0.6

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise HieroError(f"Forced alignment has no model {self.model!r}. Choose one of: {', '.join(MODELS)}.")
        if self.singletons not in SINGLETONS:
            raise HieroError(f"Singletons cannot be scored by {self.singletons!r}. Choose {' or '.join(SINGLETONS)}.")
        if not isinstance(self.nbest, int) or not 1 <= self.nbest <= MOST_DERIVATIONS:
            raise HieroError(f"Forced alignment counts from 1 to {MOST_DERIVATIONS:,} derivations, not {self.nbest!r}.")
        if not isinstance(self.weight, int | float) or not 0 <= self.weight <= 1:
            raise HieroError(f"The count model's weight must be from 0 to 1, not {self.weight!r}.")

    @property
    def prunes(self) -> bool:
        return self.model != "features"

    def applied(self, counts: "CountModel") -> "CountModel":
        weight = {"count": 1, "interpolated": self.weight, "features": 0}[self.model]
        return counts.interpolated(weight, prunes=self.prunes)
