"""Detokenising: whether a space stands between two words.

Fixed rules give the usual answer. Training keeps the cases where a corpus mostly does otherwise, first by kinds of
word (French " :", Chinese with spaces round Latin words), then by the words themselves ("print(", "i/o").
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.pieces import KeyCounts
from hiero.core.ragged import Ragged
from hiero.text.languages import UNSPACED
from hiero.text.tokenizer import has_cjk

# Kinds are in capitals, which look-up forms of words never are. A sign or a placeholder is a kind of its own.
_WORD, _NUMBER, _CJK, _ELIDED = "WORD", "NUMBER", "CJK", "ELIDED"
_NO_SPACE_BEFORE = frozenset([*",.;:!?)]}”’%/-、。」』》〉】", "'s", "()", "..."])
_NO_SPACE_AFTER = frozenset([*"([{“‘/-、。「『《〈【¿¡#", _ELIDED])
_RUN_TOGETHER = re.compile(r"(?:.?\d|\d[.,])\n\d")
_LEAST_LEAD = 2  # by how many sightings an exception must outnumber the rule


def _kind(word: str) -> str:
    if has_cjk(word):
        return _CJK
    if word[-1] == "'":  # l', dell'
        return _ELIDED
    if word[0].isdigit():
        return _NUMBER
    return _WORD if word[0].isalnum() or (word[0] == "_" and len(word) > 1) else word


def _numbered(names: Sequence[str]) -> tuple[NDArray[np.int64], list[str]]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64), list(numbers)


class Spacer:
    def __init__(self, language: str, exceptions: Mapping[str, bool] | None = None) -> None:
        self.language = language
        self.exceptions = dict(exceptions or {})  # "left right" -> whether they are spaced

    def _by_rule(self, left: str, right: str) -> bool:
        if self.language in UNSPACED:
            return all(kind in (_WORD, _NUMBER) or (kind[0] == "$" and kind[1:]) for kind in (left, right))
        if self.language == "de" and (left == "„" or right == "“"):
            return False
        return right not in _NO_SPACE_BEFORE and left not in _NO_SPACE_AFTER

    def _by_kind(self, left: str, right: str) -> bool:
        kinds = _kind(left), _kind(right)
        known = self.exceptions.get(" ".join(kinds))
        return self._by_rule(*kinds) if known is None else known

    def spaced(self, left: str, right: str) -> bool:
        """Whether a space goes between two look-up forms."""
        known = self.exceptions.get(f"{left} {right}")
        return self._by_kind(left, right) if known is None else known

    def join(self, words: Sequence[str], spellings: Sequence[str], given: Mapping[int, bool] | None = None) -> str:
        """The spellings as one line. `given` settles the space before some of them."""
        parts = list(spellings[:1])
        for place, pair in enumerate(pairwise(words), 1):
            spaced = given[place] if given and place in given else self.spaced(*pair)
            # Two numbers must never run together into a third.
            if spaced or (_RUN_TOGETHER.fullmatch("".join(parts[-2:])[-2:] + "\n" + spellings[place][:1])):
                parts.append(" ")
            parts.append(spellings[place])
        return "".join(parts)

    @classmethod
    def train(cls, language: str, sentences: Ragged, words: Sequence[str], spaced: Sequence[bool]) -> Self:
        """`sentences` index `words` and `spaced` alike: entry i is a look-up form and whether a space precedes it."""
        spacer, is_spaced = cls(language), np.array(spaced, bool)

        def neighbours() -> Iterator[tuple[NDArray[np.int32], NDArray[np.int32]]]:
            for piece in sentences.pieces():
                inner = np.ones(len(piece.values), bool)
                inner[piece.offsets[:-1][piece.lengths > 0]] = False
                yield piece.values[:-1][inner[1:]], piece.values[inner]

        kind_ids, kind_names = _numbered([_kind(word) for word in words])
        kind_pairs, gaps = KeyCounts(), kind_ids * 2 + is_spaced
        for left, right in neighbours():
            kind_pairs.add(kind_ids[left] * (2 * len(kind_names)) + gaps[right])
        distinct, places = np.unique(kind_pairs.keys // 2, return_inverse=True)
        usual = np.zeros(len(distinct), bool)
        for place, lead in enumerate(np.bincount(places, kind_pairs.counts * (kind_pairs.keys % 2 * 2 - 1)).tolist()):
            one, other = (kind_names[kind] for kind in divmod(distinct[place], len(kind_names)))
            usual[place] = spacer._by_rule(one, other)
            if abs(lead) >= _LEAST_LEAD and (lead > 0) != usual[place]:
                usual[place] = spacer.exceptions[f"{one} {other}"] = lead > 0

        word_ids, word_names = _numbered(words)
        against = KeyCounts()
        for left, right in neighbours():
            odd = is_spaced[right] != usual[distinct.searchsorted(kind_ids[left] * len(kind_names) + kind_ids[right])]
            against.add(word_ids[left[odd]] * len(word_names) + word_ids[right[odd]])
        totals = np.zeros_like(against.counts)
        for left, right in neighbours():
            pairs = np.sort(word_ids[left] * len(word_names) + word_ids[right])
            totals += pairs.searchsorted(against.keys, "right") - pairs.searchsorted(against.keys)
        for pair in against.keys[2 * against.counts - totals >= _LEAST_LEAD].tolist():
            one, other = (word_names[word] for word in divmod(pair, len(word_names)))
            spacer.exceptions[f"{one} {other}"] = not spacer._by_kind(one, other)
        return spacer
