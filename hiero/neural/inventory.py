"""Which rows of the network's tables stand for each word, and each source word's choices of translation."""

import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import offsets_of
from hiero.corpus.vocabulary import Vocabulary
from hiero.neural.choices import CHOICE, CHOICE_LIMIT, RARE_CHOICES_ROW

Ints = NDArray[np.int32]

UNKNOWN_ROW = 0
_MOST_WORDS = 60_000  # source words with a row of their own
_SPELLING_ROWS = 4096  # for first letters, and as many for endings
FIRST_WORD_ROW = 1 + 2 * _SPELLING_ROWS
_FIRST_ENDING_ROW = RARE_CHOICES_ROW + 1
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5], np.uint64)


def _spelling_row(letters: str) -> int:
    return zlib.crc32(letters.encode()) % _SPELLING_ROWS


def _ending_row(word: str) -> int:
    return _spelling_row(word[-1] if word[-1] >= "⺀" else word[-2:])  # one character of Chinese or Japanese


def common_words(text: Ints, words: Vocabulary) -> Vocabulary:
    counts = np.bincount(text, minlength=len(words))
    return Vocabulary(words.decode(np.argsort(-counts, kind="stable")[: min((counts > 1).sum(), _MOST_WORDS)]))


def source_bags(known: Ints, words: Iterable[str]) -> Ints:
    """The rows of each word, its first letter and its ending. `known` has its number among the common words, or -1."""
    spellings = [(1 + _spelling_row(word[0]), 1 + _SPELLING_ROWS + _ending_row(word)) for word in words]
    own = np.where(known < 0, UNKNOWN_ROW, FIRST_WORD_ROW + known)
    return np.column_stack((own, np.reshape(spellings, (-1, 2)))).astype(np.int32)


class Inventory(NamedTuple):
    choices: NDArray[Any]
    starts: NDArray[np.int64]  # of each common word's choices
    target_rows: Ints  # for each target word, its ending's row, and its own or -1
    made: NDArray[np.int64]  # the choice at each place in the text


def take_inventory(text: Ints, word_count: int, translations: Ints, target_words: Vocabulary) -> Inventory:
    """A word's choices are its commonest translations that occur twice, and last, one for all the others.

    `text` numbers the common words from 0, and has -1 for the rest.
    """
    keys = text.astype(np.uint64)
    for column, mixer in zip(translations.T, _MIXERS, strict=True):
        keys = (keys ^ keys >> np.uint64(29)) * mixer + column.astype(np.uint64)
    _, examples, kinds, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    usable = np.flatnonzero((counts > 1) & (text[examples] >= 0) & (translations[examples, -1] < 0))
    usable = usable[np.lexsort((-counts[usable], text[examples[usable]]))]
    owners = text[examples[usable]]
    ranks = np.arange(len(usable)) - np.searchsorted(owners, owners)
    kept = ranks < CHOICE_LIMIT - 1
    usable, owners, ranks = usable[kept], owners[kept], ranks[kept]

    starts = offsets_of(np.bincount(owners, minlength=word_count) + 1)
    numbers = starts[text[examples] + 1] - 1  # of each kind's choice; -1 for the words that have none
    numbers[usable] = starts[owners] + ranks
    frequencies = np.bincount(numbers[numbers >= 0], counts[numbers >= 0], starts[-1]) + 0.1
    frequencies /= np.repeat(np.add.reduceat(frequencies, starts[:-1]), np.diff(starts))

    chosen = translations[examples[usable], :-1]
    target_rows = np.full((len(target_words) + 1, 2), -1, np.int32)  # the last is for the padding, -1
    target_rows[:-1, 0] = [_FIRST_ENDING_ROW + _ending_row(word) for word in target_words]
    in_use = np.unique(chosen[chosen >= 0])
    target_rows[in_use, 1] = _FIRST_ENDING_ROW + _SPELLING_ROWS + np.arange(len(in_use))
    choices = np.empty(starts[-1], CHOICE)
    choices["log_frequency"], choices["rows"] = np.log(frequencies), -1
    choices["rows"][:, 0] = RARE_CHOICES_ROW
    choices["rows"][numbers[usable]] = np.column_stack(((chosen >= 0).sum(1), *np.moveaxis(target_rows[chosen], 1, 0)))
    return Inventory(choices, starts, target_rows[:-1], numbers[kinds])
