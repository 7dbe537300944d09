"""The choice of aligner and its options, checked before any work is done."""

from dataclasses import dataclass, replace
from typing import Self

from align.pruning import PRUNERS
from align.schedule import SCHEDULES, parse_schedule
from align.symmetrise import check_heuristic
from hiero.core.errors import HieroError

SUPERVISED_MODELS = ("ditg", "hp-ditg")
MODELS = ("default", "joint", "itg", *SCHEDULES, *SUPERVISED_MODELS)
MOST_CLASSES = 200
_OTHER_NAMES = {f"{prefix}{number}": f"ibm{number}" for prefix in ("", "model", "ibm-") for number in "12345"}


@dataclass(frozen=True)
class Settings:
    """An option that is None takes the model's default."""

    model: str = "default"
    schedule: str | None = None  # the IBM models and the HMM
    classes: int | None = None  # the same
    symmetrisation: str | None = None  # all but DITG and HP-DITG
    threshold: float | None = None  # the joint model and ITG
    pruner: str | None = None  # DITG and HP-DITG
    seed: int = 0

    def resolved(self, has_gold: bool) -> Self:
        """With the model's proper name. Raises HieroError if the options do not go together."""
        model = _OTHER_NAMES.get(self.model.lower(), self.model.lower())
        if model not in MODELS:
            raise HieroError(f"Unknown aligner {self.model!r}. Choose from {', '.join(MODELS)}.")
        if self.schedule is not None:
            last = parse_schedule(self.schedule)[-1]
            scheduled = _OTHER_NAMES.get(last, last)
            if model not in ("default", scheduled):
                raise HieroError(f"The schedule ends with {scheduled}, not with {model}. Give just one of the two.")
            model = scheduled
        if model == "default":
            model = "hp-ditg" if has_gold else "joint"
        if has_gold and model not in SUPERVISED_MODELS:
            raise HieroError(f"The aligner {model} does not learn from gold links. Choose ditg or hp-ditg for that.")
        if not has_gold and model in SUPERVISED_MODELS:
            raise HieroError(f"The aligner {model} learns from gold links. Give some with --gold, or choose itg.")
        for option, value, models in (
            ("classes", self.classes, SCHEDULES),
            ("symmetrise", self.symmetrisation, ("joint", "itg", *SCHEDULES)),
            ("threshold", self.threshold, ("joint", "itg")),
            ("pruner", self.pruner, SUPERVISED_MODELS),
        ):
            if value is not None and model not in models:
                raise HieroError(f"--{option} is for {', '.join(models)}, not for {model}. Leave it out.")
        self._check_values()
        return replace(self, model=model)

    def _check_values(self) -> None:
        if self.symmetrisation is not None:
            check_heuristic(self.symmetrisation)
        if self.pruner is not None and self.pruner not in PRUNERS:
            raise HieroError(f"Unknown pruner {self.pruner!r}. Choose from {', '.join(PRUNERS)}.")
        if self.threshold is not None and not 0.05 <= self.threshold <= 0.99:
            raise HieroError("The threshold is a probability. Give one from 0.05 to 0.99.")
        if self.classes is not None and not 1 <= self.classes <= MOST_CLASSES:
            raise HieroError(f"The number of word classes must be from 1 to {MOST_CLASSES}.")


def check_model(model: str, has_gold: bool = False) -> str:
    """The proper name of an aligner. Raises HieroError if there is none, or if it and the gold links do not match."""
    return Settings(model).resolved(has_gold).model
