"""What is known of a string of Han characters without labels: from raw text, and from jieba's dictionary."""

from collections import Counter
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unk.candidates import span_keys, word_keys

Dictionary = Mapping[str, tuple[int, str]]  # word -> frequency, tag

_LONGEST_COUNTED = 6
_COUNT, _LEFT_VARIETY, _RIGHT_VARIETY, _FREQUENCY, _TAG, _SUFFIX_OF, _PREFIX_OF = range(7)
_CLOSES, _OPENS = _SUFFIX_OF, _PREFIX_OF  # the same columns, for two characters or more
_PARTICLES = "的和与或及了是"


def jieba_dictionary() -> dict[str, tuple[int, str]]:
    """Read without importing jieba, which is slow."""
    spec = find_spec("jieba")
    if not spec or not spec.origin:
        raise ModuleNotFoundError("jieba")
    fields = Path(spec.origin).with_name("dict.txt").read_text(encoding="utf-8").split()
    return dict(zip(fields[::3], zip(map(int, fields[1::3]), fields[2::3], strict=True), strict=True))


def _half_bits(numbers: NDArray[Any]) -> NDArray[np.uint8]:
    return (1 + 2 * np.log2(np.maximum(numbers, 0.5))).clip(0).astype(np.uint8)


def _variety(spans: NDArray[np.intp], neighbours: NDArray[np.uint64]) -> NDArray[np.intp]:
    """How many different Han neighbours each span has. Every sighting beside anything else counts as one more."""
    beside_han = neighbours != 0
    pairs = np.unique(spans[beside_han].astype(np.uint64) << 32 | neighbours[beside_han] & 0xFFFFFFFF)
    return np.bincount(np.concatenate(((pairs >> 32).astype(np.intp), spans[~beside_han])))


class Lexicon(NamedTuple):
    keys: NDArray[np.uint64]  # sorted
    rows: NDArray[np.uint8]  # in the order of the columns above

    @classmethod
    def build(cls, lines: Iterable[str], dictionary: Dictionary) -> "Lexicon":
        text = " ".join(["", *dict.fromkeys(lines), ""])
        characters = span_keys(text, 1)
        is_break = (characters == 0) | np.isin(characters, word_keys(list(_PARTICLES)))
        counted = []
        for length in range(1, _LONGEST_COUNTED + 1):
            keys = span_keys(text, length)
            places = np.flatnonzero(keys)
            distinct, spans, counts = np.unique(keys[places], return_inverse=True, return_counts=True)
            columns = [counts, *(_variety(spans, characters[beside]) for beside in (places - 1, places + length))]
            breaks = (is_break[beside] & (length > 1) for beside in (places - 1, places + length))
            columns += [np.bincount(spans, found) for found in breaks]
            counted.append((distinct[counts > 1], _half_bits(np.stack(columns, 1)[counts > 1])))
        listed = word_keys(list(dictionary))
        keys = np.unique(np.concatenate([np.zeros(1, np.uint64), listed, *(found for found, _ in counted)]))
        rows = np.zeros((len(keys), _PREFIX_OF + 1), np.uint8)
        for found, values in counted:
            rows[keys.searchsorted(found)[:, None], [_COUNT, _LEFT_VARIETY, _RIGHT_VARIETY, _OPENS, _CLOSES]] = values
        tags = {tag: number for number, tag in enumerate(sorted({tag for _, tag in dictionary.values()}), 1)}
        places = keys.searchsorted(listed)
        rows[places, _FREQUENCY] = _half_bits(np.array([max(frequency, 1) for frequency, _ in dictionary.values()]))
        rows[places, _TAG] = [tags[tag] for _, tag in dictionary.values()]
        longer = [word for word in dictionary if len(word) == 3]
        suffixes = Counter(word[-1] for word in longer if word[:-1] in dictionary and word[-1] in dictionary)
        prefixes = Counter(word[0] for word in longer if word[1:] in dictionary and word[0] in dictionary)
        for column, affixes in ((_SUFFIX_OF, suffixes), (_PREFIX_OF, prefixes)):
            rows[keys.searchsorted(word_keys(list(affixes))), column] = _half_bits(np.array(list(affixes.values())))
        return cls(keys, rows)

    def without(self, words: Iterable[str]) -> "Lexicon":
        """As if the dictionary lacked these words of its own."""
        rows = self.rows.copy()
        rows[self.keys.searchsorted(word_keys(list(words))), _FREQUENCY : _TAG + 1] = 0
        return Lexicon(self.keys, rows)
