"""Which rules are extracted, and how they are counted."""

from dataclasses import dataclass

from hiero.core.errors import HieroError

# Native code keeps a phrase as a 32-bit mask, and its gaps in four bytes.
LONGEST_SPAN = 32
_RANGES = {"max_gaps": (0, 4)}
_RANGES |= dict.fromkeys(("max_span", "max_symbols", "min_gap"), (1, LONGEST_SPAN))
_RANGES |= dict.fromkeys(("slack", "gap_slack"), (0, LONGEST_SPAN))


@dataclass(frozen=True)
class Limits:
    """The defaults are Chiang's (2007)."""

    max_span: int = 10  # words on either side of an initial phrase pair
    max_symbols: int = 5  # words and gaps on the source side of a rule
    max_gaps: int = 2
    min_gap: int = 1  # source words under a gap
    slack: int = 0  # words without links at each edge of an initial phrase pair; with none, the pair is tight
    gap_slack: int = 0  # the same, for the pair under a gap
    shared_counts: bool = True  # the rules of an initial phrase pair share a count of one, instead of having one each

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            if not isinstance(value, int) or not lowest <= value <= highest:
                raise HieroError(f"{name} cannot be {value!r}. Choose a whole number from {lowest} to {highest}.")


CHIANG = Limits()
MOSES = Limits(min_gap=2, slack=LONGEST_SPAN, gap_slack=LONGEST_SPAN)
PHRASES = Limits(max_span=7, max_symbols=LONGEST_SPAN, max_gaps=0, slack=LONGEST_SPAN)  # as in Moses
# Slack lets rules add and drop function words; slack in gaps too would cost time and gain nothing. Sharing a count
# would mean extracting every rule of each sampled phrase pair, just to count them.
ON_DEMAND = Limits(max_span=15, slack=2, shared_counts=False)
