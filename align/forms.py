"""One language as the joint model knows it: words fall together into forms, and rare forms break into parts."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align import spelling
from align.lexicon import numbered
from hiero.core.ragged import Ragged

# Word in agreement.pyx
WORD = np.dtype(
    [("letters", "u8")]
    + [(name, "i4") for name in ("spelling", "script", "form", "rank", "position_context", "word_context")]
    + [(name, "f4") for name in ("rarity", "inverse_total", "prior", "null")]
)
CLASSES = 24  # for jumps: the sentence's start, a class for each of the commonest forms, and one for the rest

_FORM_LETTERS = 6
_PART_LETTERS = 4
_COMMON_SHARE, _COMMON_COUNT = 0.002, 50  # a form that is this frequent needs no evidence from spelling
_CONCENTRATION = 6.0
_PRIOR = 0.8
_NULL = 0.25
_PART_WEIGHT = 3.0


class Side(NamedTuple):
    """What the kernel needs to know about each word of a text."""

    words: NDArray[Any]
    parts: Ragged
    part_weights: NDArray[np.float32]


def forms_of(words: list[str]) -> list[str]:
    return [spelling.stem(spelling.fold(word), _FORM_LETTERS) for word in words]


@dataclass(frozen=True)
class Forms:
    """The last form stands for all that training did not see."""

    ids: dict[str, int]
    frequencies: NDArray[np.float64]
    part_ids: dict[str, int]

    @classmethod
    def count(cls, text: Ragged, words: list[str]) -> Self:
        ids: dict[str, int] = {}
        forms = numbered(forms_of(words), ids)
        frequencies = np.bincount(forms, np.bincount(text.values, minlength=len(words)), len(ids) + 1)
        parts = dict.fromkeys(part for form in ids for part in spelling.parts(form, _PART_LETTERS))
        return cls(ids, np.maximum(frequencies, 1.0), {part: number for number, part in enumerate(parts)})

    def __len__(self) -> int:
        return len(self.frequencies)

    @property
    def chances(self) -> NDArray[np.float64]:
        return self.frequencies / self.frequencies.sum()

    @property
    def ranks(self) -> NDArray[np.int64]:
        return np.argsort(np.argsort(-self.frequencies, kind="stable"))

    def describe(self, words: list[str], spellings: dict[str, int]) -> tuple[NDArray[Any], Ragged]:
        """What does not change in training: a record for each word, and its parts. Both sides share `spellings`."""
        named = forms_of(words)
        forms = np.array([self.ids.get(form, len(self.ids)) for form in named], np.int32)
        chances, ranks = self.chances, self.ranks[forms]
        classes = np.minimum(ranks + 1, CLASSES - 1)
        common = ((chances > _COMMON_SHARE) & (self.frequencies > _COMMON_COUNT))[forms]
        sounds = [spelling.romanise(spelling.fold(word)) for word in words]
        records = np.zeros(len(words), WORD)
        records["letters"] = spelling.letter_pairs(sounds) * ~common
        records["spelling"], records["form"] = numbered(sounds, spellings), forms
        records["position_context"], records["word_context"] = classes * CLASSES, classes
        records["rank"], records["script"] = ranks, list(map(spelling.script, named))
        records["rarity"] = 1 / chances[forms]
        # A link that was never seen is likelier for a rare word than its frequency says.
        records["prior"] = _PRIOR / np.sqrt(chances[forms]) / np.sqrt(chances).sum()
        known = self.part_ids
        parts = Ragged.from_rows(
            [] if skipped else [known[part] for part in spelling.parts(form, _PART_LETTERS) if part in known]
            for form, skipped in zip(named, common.tolist(), strict=True)
        )
        return records, parts

    def side(
        self, described: tuple[NDArray[Any], Ragged], linked: NDArray[np.float32], parts_linked: NDArray[np.float32]
    ) -> Side:
        """Complete a description, given how often each form and each part is linked."""
        records, parts = described[0].copy(), described[1]
        frequencies, forms = self.frequencies, records["form"]
        rate = min(linked.sum(dtype=float) / frequencies.sum(), 0.95)
        # Halfway between the links that a form has and those its frequency predicts: a word that is mostly left
        # alone should not attract links.
        records["inverse_total"] = (1 / (np.sqrt(linked * rate * frequencies) + _CONCENTRATION))[forms]
        unlinked = (np.maximum(frequencies - linked, 0) / (1 - rate) + 5) / (frequencies + 5)
        records["null"] = _NULL * unlinked[forms]
        weights = np.sqrt(_PART_WEIGHT * parts_linked.sum(dtype=float)) / (parts_linked + 1)
        return Side(records, parts, weights.astype(np.float32))
