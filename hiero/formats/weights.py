"""Weights files."""

import math

from hiero.core.errors import InputError
from hiero.text.files import StrPath, read_lines


def read_weights(path: StrPath, encoding: str = "utf-8") -> dict[str, float]:
    weights = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                name, text = line.replace("=", " ").split()
                weights[name] = float(text)
            except ValueError:
                raise InputError(path, number, "this is not a weight", "Write a name and a number") from None
            if not math.isfinite(weights[name]):
                raise InputError(path, number, "the weight is not finite", "Write a name and a number")
    return weights
