"""Which mixtures of the inputs are allowed: those that mix, double and drop no number, and leave no bracket open."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hiero.core.ragged import Ragged

_BRACKETS = ("()", "[]", "{}", "“”", "「」", "『』", "《》", "【】")
_SIDES = {sign: (pair, 1 - 2 * side) for pair in _BRACKETS for side, sign in enumerate(pair)}


def _codes(word: str) -> list[str]:
    return [code for code in re.findall(r"[^\W_]+", word) if not code.isalpha()]


class Guard:
    """A line must have just the numbers of one of the inputs, each as many times.

    Two more counts must lie between the least and the most that any input has: of each code with a digit, which
    tells 12a from 12b, and of each kind of opening bracket less its closing one.
    """

    def __init__(self, inputs: Ragged, words: Sequence[str], numbers: Mapping[str, tuple[str, ...]]) -> None:
        counted = [(row, (number, 0), 1) for row, word in enumerate(words) for number in numbers.get(word, ())]
        self._numbers = len({name for _, name, _ in counted})  # their columns come first
        counted += [(row, (code, 1), 1) for row, word in enumerate(words) if word in numbers for code in _codes(word)]
        counted += [(row, (_SIDES[word][0], 1), _SIDES[word][1]) for row, word in enumerate(words) if word in _SIDES]
        columns = {name: column for column, name in enumerate(dict.fromkeys(name for _, name, _ in counted))}
        self._by_word = np.zeros((len(words), len(columns)), np.int16)
        for row, name, amount in counted:
            self._by_word[row, columns[name]] += amount
        self._inputs = self._counts(inputs)

    def _counts(self, lines: Ragged) -> NDArray[np.int32]:
        shape = len(lines), len(self._by_word)
        return sparse.csr_array((np.ones_like(lines.values), lines.values, lines.offsets), shape) @ self._by_word

    def allows(self, lines: Ragged) -> NDArray[np.bool_]:
        counts, inputs, numbers = self._counts(lines), self._inputs, self._numbers
        within = ((inputs.min(axis=0) <= counts) & (counts <= inputs.max(axis=0))).all(axis=1)
        same = [(counts[:, :numbers] == row[:numbers]).all(axis=1) for row in inputs]
        return within & np.any(same, axis=0) & (lines.lengths > 0)
