"""The choices that `hiero tune` and `hiero train` share."""

from dataclasses import dataclass

from hiero.core.errors import HieroError

TUNERS = ("risk", "mert", "mira", "pro")
OBJECTIVES = ("bleu", "chrf", "ter", "ribes")


@dataclass(frozen=True)
class TuningOptions:
    tuner: str = "risk"
    objective: str = "bleu"
    rounds: int = 4  # the most times that the dev set is decoded

    def __post_init__(self) -> None:
        for kind, choices in (("tuner", TUNERS), ("objective", OBJECTIVES)):
            if (choice := str(getattr(self, kind)).lower()) not in choices:
                raise HieroError(f"Unknown {kind} {getattr(self, kind)!r}. Choose from {', '.join(choices)}.")
            object.__setattr__(self, kind, choice)
        if not isinstance(self.rounds, int) or self.rounds < 1:
            raise HieroError(f"The number of rounds must be a whole number from 1, not {self.rounds!r}.")
