"""What a training run did, and how long each stage took."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from hiero.core.progress import Progress, silent

StageProgress = Callable[[str], AbstractContextManager[Progress]]  # called with a stage's name as it starts


def no_progress(stage: str) -> AbstractContextManager[Progress]:
    return nullcontext(silent)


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
    seconds: dict[str, float] = field(default_factory=dict)  # elapsed, by stage
    reused: list[str] = field(default_factory=list)  # stages whose results an earlier run had left

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_bytes()))

    def add(self, stage: "Report", reused: bool) -> None:
        """Take in whatever a stage has set."""
        for name, seconds in stage.seconds.items():
            if not reused:
                self.seconds[name] = self.seconds.get(name, 0) + seconds
            elif name not in self.reused:
                self.reused.append(name)
        for name, value in vars(stage).items():
            if name != "seconds" and value != getattr(Report(), name):
                setattr(self, name, getattr(self, name) | value if isinstance(value, dict) else value)

    @contextmanager
    def timed(self, name: str, progress: AbstractContextManager[Progress]) -> Iterator[Progress]:
        start = time.perf_counter()
        with progress as bar:
            yield bar
        self.seconds[name] = self.seconds.get(name, 0) + time.perf_counter() - start

    def __str__(self) -> str:
        counts = {
            "Sentence pairs": self.lines,
            **{f"  left out: {reason}": count for reason, count in self.left_out.items() if count},
            **{f"  {note}": count for note, count in self.notes.items() if count},
        }
        rows = [(name, f"{count:,}") for name, count in counts.items()]
        rows += [(name, "reused") for name in self.reused if name not in self.seconds]
        rows += [(name, f"{seconds:.1f} s") for name, seconds in self.seconds.items()]
        rows.append(("Total", f"{sum(self.seconds.values()):.1f} s"))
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
