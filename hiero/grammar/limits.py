"""Which rules are extracted, and how they are counted."""

from dataclasses import dataclass

from hiero.core.errors import HieroError

# Native code keeps a phrase as a 32-bit mask, and its gaps in four bytes.
_RANGES = {"max_span": (1, 32), "max_symbols": (1, 32), "max_gaps": (0, 4), "min_gap": (1, 32)}


@dataclass(frozen=True)
class Limits:
    """The defaults are Chiang's (2007)."""

    max_span: int = 10  # words on either side of an initial phrase pair
    max_symbols: int = 5  # words and gaps on the source side of a rule
    max_gaps: int = 2
    min_gap: int = 1  # source words under a gap
    tight: bool = True  # the words at the edges of a phrase pair, and of a gap, must have links
    shared_counts: bool = True  # the rules of an initial phrase pair share a count of one, instead of having one each

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not lowest <= value <= highest:
                raise HieroError(f"{name} cannot be {value!r}. Choose a whole number from {lowest} to {highest}.")


CHIANG = Limits()
MOSES = Limits(min_gap=2, tight=False)
# Sharing a count would mean extracting every rule of each sampled phrase pair, just to count them.
ON_DEMAND = Limits(max_span=15, shared_counts=False)
