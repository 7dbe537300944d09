"""Reading the translation tasks, and scoring their output."""

from collections.abc import Sequence
from pathlib import Path

import hiero
from hiero.text.files import read_lines
from hiero.tune.scoring import Score


def task_texts(data: Path, task: str, part: str) -> list[list[str]]:
    """The source and the target of "train", "dev" or "test", for a task named as in ipc-zh-en."""
    folder = data / "translate" / task
    return [list(read_lines(next(folder.glob(f"{part}.{language}*")))) for language in task.split("-")[1:]]


def bleu(output: Sequence[str], references: Sequence[str], language: str = "en", *, cased: bool = False) -> Score:
    return hiero.score([output], [references], language, metrics=["bleu"], lowercase=not cased)[0][0]


def p_value(control: Sequence[str], output: Sequence[str], references: Sequence[str], language: str = "en") -> float:
    """Of the difference in BLEU, by paired bootstrap resampling."""
    return hiero.score([control, output], [references], language, metrics=["bleu"], lowercase=True)[1][0].p_value
