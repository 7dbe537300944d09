"""What a training run did, and how long each stage took."""

import json
import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, field
from functools import reduce
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from hiero.core.progress import Progress, silent

StageProgress = Callable[[str], AbstractContextManager[Progress]]  # called with a stage's name as it starts


def no_progress(stage: str) -> AbstractContextManager[Progress]:
    return nullcontext(silent)


class Cost(NamedTuple):
    seconds: float = 0  # elapsed
    cpu_seconds: float = 0  # on this machine
    peak_bytes: int = 0  # resident in this process, mapped files included

    def followed_by(self, other: "Cost") -> "Cost":
        peak = max(self.peak_bytes, other.peak_bytes)
        return Cost(self.seconds + other.seconds, self.cpu_seconds + other.cpu_seconds, peak)

    def __str__(self) -> str:
        return f"{self.seconds:8.1f} s {self.cpu_seconds:8.1f} CPU s {self.peak_bytes >> 20:7,} MB"


class Meter:
    """The cost of what happens from now on. Memory is seen only when sampled."""

    def __init__(self) -> None:
        self._process, self._peak = psutil.Process(), 0
        self._start, self._cpu_start = time.perf_counter(), sum(os.times()[:4])

    def sample(self) -> None:
        self._peak = max(self._peak, self._process.memory_info().rss)

    def cost(self) -> Cost:
        self.sample()
        return Cost(time.perf_counter() - self._start, sum(os.times()[:4]) - self._cpu_start, self._peak)


@dataclass
class Report:
    lines: int = 0  # of the corpus
    left_out: dict[str, int] = field(default_factory=dict)  # lines, by reason
    notes: dict[str, int] = field(default_factory=dict)
    dev_sentences: int = 0
    dev_bleu: float | None = None  # of raw text, ignoring case; None if there was too little text to tune on
    dev_length_ratio: float | None = None
    rounds: list[float] = field(default_factory=list)  # the dev set's score in each round of tuning
    objective: str = "BLEU"  # the metric that `rounds` gives
    weights_changed: bool = False  # by tuning a finished model again
    costs: dict[str, Cost] = field(default_factory=dict)  # by stage
    reused: list[str] = field(default_factory=list)  # stages whose results an earlier run had left

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        content = json.loads(path.read_bytes())
        return cls(**content | {"costs": {name: Cost(*cost) for name, cost in content["costs"].items()}})

    def add(self, stage: "Report", reused: bool) -> None:
        """Take in whatever a stage has set."""
        for name, cost in stage.costs.items():
            if not reused:
                self.costs[name] = self.costs.get(name, Cost()).followed_by(cost)
            elif name not in self.reused:
                self.reused.append(name)
        for name, value in vars(stage).items():
            if name != "costs" and value != getattr(Report(), name):
                setattr(self, name, getattr(self, name) | value if isinstance(value, dict) else value)

    @property
    def seconds(self) -> dict[str, float]:
        """Elapsed, by stage."""
        return {name: cost.seconds for name, cost in self.costs.items()}

    def __str__(self) -> str:
        counts = {
            "Sentence pairs": self.lines,
            **{f"  left out: {reason}": count for reason, count in self.left_out.items() if count},
            **{f"  {note}": count for note, count in self.notes.items() if count},
        }
        rows = [(name, f"{count:,}") for name, count in counts.items()]
        rows += [(name, "reused") for name in self.reused if name not in self.costs]
        total = reduce(Cost.followed_by, self.costs.values(), Cost())
        rows += [(name, str(cost)) for name, cost in (self.costs | {"Total": total}).items()]
        width = max(len(name) for name, _ in rows)
        lines = [f"{name:<{width}} {value:>10}" for name, value in rows]
        return "\n".join([*lines, self.tuning])

    @property
    def tuning(self) -> str:
        if self.dev_bleu is None:
            return "No dev BLEU: too few sentences to tune on, so the weights are the defaults."
        rounds = ", ".join(f"{score:.2f}" for score in self.rounds)
        result = f"Dev BLEU {self.dev_bleu:.2f} on {self.dev_sentences:,} sentences, ignoring case"
        return f"{result}; length ratio {self.dev_length_ratio:.3f}. {self.objective} by round: {rounds}."
