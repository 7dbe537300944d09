"""Restoring the spelling that look-up forms drop: letter case, the width of punctuation, the style of quotes.

A word's spellings are weighed by naive Bayes, from the spelling before it and the word after it. Places where even
common words get a capital (the start of a line, in some texts after a semicolon) are learnt too, and are left out of
a word's own counts, so that "The" is no evidence about "the".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError
from hiero.core.pieces import KeyCounts, capped
from hiero.core.ragged import Ragged, offsets_of

_FORMAT = Format("recaser", 1)
_PRIOR_STRENGTH = 1.5  # how many sightings in a context it takes to rival a word's overall counts


def _capitalised(word: str) -> str:
    """With a first capital, unless the word has capitals of its own (iPhone, pH) or is no plain word."""
    return word[0].title() + word[1:] if word.islower() and word.replace("'", "").isalpha() else word


def _neighbours(sentences: Ragged, values: NDArray[Any], step: int, edge: int) -> NDArray[Any]:
    """The value one place before (`step` -1) or after (+1) each token, and `edge` where the sentence ends."""
    shifted = np.roll(values, -step)
    filled = sentences.lengths > 0
    shifted[sentences.offsets[:-1][filled] if step < 0 else sentences.offsets[1:][filled] - 1] = edge
    return shifted


def _pack(strings: Sequence[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(string + "\n" for string in strings).encode(), np.uint8)


@dataclass(frozen=True, eq=False)
class Recaser:
    """Spellings are numbered so that those of word w are `starts[w]` to `starts[w + 1]`."""

    word_text: NDArray[np.uint8]
    spelling_text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    counts: NDArray[np.int32]
    capital_after: NDArray[np.uint8]  # by spelling; the last entry is the start of a line
    before_keys: NDArray[np.int64]  # the previous spelling << 32 | the spelling, sorted
    before_counts: NDArray[np.int32]
    after_keys: NDArray[np.int64]  # the next word << 32 | the spelling
    after_counts: NDArray[np.int32]

    @classmethod
    def train(cls, sentences: Ragged, spellings: Sequence[str], words: Sequence[str]) -> Self:
        """`sentences` index `spellings` and `words` alike: entry i is a spelling and its look-up form."""
        entries = sorted(set(zip(words, spellings, strict=True)))
        number = {entry: place for place, entry in enumerate(entries)}
        entry_of = np.array([number[entry] for entry in zip(words, spellings, strict=True)], np.int32)
        word_ids: dict[str, int] = {}
        word_of = np.array([word_ids.setdefault(word, len(word_ids)) for word, _ in entries], np.int32)
        choices, start = np.bincount(word_of), len(entries)

        def pieces() -> Iterator[tuple[Ragged, NDArray[np.int32], NDArray[np.int32]]]:
            """Sentences, the entry of each token, and that of the one before."""
            for piece in sentences.pieces():
                seen = entry_of[piece.values]
                yield piece, seen, _neighbours(piece, seen, -1, start)

        totals = np.bincount(entry_of, sentences.tally(len(entry_of)), start)
        lower = np.array([spelling.islower() and spelling.isalpha() for _, spelling in entries], bool)
        common = (np.bincount(word_of, totals * lower) >= 0.5 * np.bincount(word_of, totals))[word_of]
        lead = np.zeros(start + 1)  # of capitals over small letters, among the common words after each entry
        votes = np.where(lower, -1.0, 1.0) * common
        for _, seen, before in pieces():
            lead += np.bincount(before, votes[seen], start + 1)
        capital_after = lead > 0
        capital_after[:-1] &= np.array([not spelling[0].isalnum() for _, spelling in entries], bool)
        # "The" may stand nowhere else in a small corpus, so here every word counts.
        upper = np.array([spelling[0].isupper() for _, spelling in entries], bool)
        first = entry_of[sentences.values[sentences.offsets[:-1][sentences.lengths > 0]]]
        capital_after[-1] = upper[first].sum() > lower[first].sum()

        counts, doubtful = np.zeros(start, np.int64), (choices > 1)[word_of]
        pairs_before, pairs_after = KeyCounts(), KeyCounts()
        for piece, seen, before in pieces():
            after = _neighbours(piece, word_of[seen], 1, len(word_ids))
            in_mid_sentence, chosen = ~capital_after[before], doubtful[seen]
            counts += np.bincount(seen[in_mid_sentence], minlength=start)
            pairs_before.add(before[chosen].astype(np.int64) << 32 | seen[chosen])
            chosen &= in_mid_sentence
            pairs_after.add(after[chosen].astype(np.int64) << 32 | seen[chosen])
        return cls(
            _pack(list(word_ids)),
            _pack([spelling for _, spelling in entries]),
            offsets_of(choices),
            capped(counts),
            capital_after.astype(np.uint8),
            pairs_before.keys,
            capped(pairs_before.counts),
            pairs_after.keys,
            capped(pairs_after.counts),
        )

    def save(self, path: Path) -> None:
        write_arrays(path, _FORMAT, {field.name: getattr(self, field.name) for field in fields(self)}, {})

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = ArrayFile(path, _FORMAT)
        stored.verify()
        types = (np.uint8, np.uint8, np.int64, np.int32, np.uint8, np.int64, np.int32, np.int64, np.int32)
        recaser = cls(*(stored.array(field.name, kind) for field, kind in zip(fields(cls), types, strict=True)))
        if len(recaser.starts) != len(recaser._word_ids) + 1 or recaser.starts[-1] != len(recaser._spellings):
            raise DamagedFileError(path, "its tables disagree")
        return recaser

    @cached_property
    def _word_ids(self) -> dict[str, int]:
        words = self.word_text.tobytes().decode().split("\n")[:-1]
        return dict(zip(words, range(len(words)), strict=True))

    @cached_property
    def _spellings(self) -> list[str]:
        return self.spelling_text.tobytes().decode().split("\n")[:-1]

    @property
    def capitalises_lines(self) -> bool:
        return bool(self.capital_after[-1])

    def most_frequent(self, word: str) -> str:
        """The spelling without regard to context."""
        number = self._word_ids.get(word)
        if number is None:
            return word
        start, end = self.starts[number : number + 2].tolist()
        return self._spellings[start + int(self.counts[start:end].argmax())]

    def recase(self, words: Sequence[str], fixed: Mapping[int, str] | None = None) -> list[str]:
        """A spelling for each word. Those in `fixed` are given, and are only context."""
        fixed = fixed or {}
        numbers = [*map(self._word_ids.get, words), len(self._word_ids)]
        result = []
        previous: int | None = len(self._spellings)
        for place, word in enumerate(words):
            capital = previous is not None and bool(self.capital_after[previous])
            if (number := numbers[place]) is None:
                previous, spelling = None, _capitalised(word) if capital else word
            else:
                previous, spelling = self._choose(number, previous, numbers[place + 1], capital)
            result.append(fixed.get(place, spelling))
        return result

    def _choose(self, word: int, previous: int | None, following: int | None, capital: bool) -> tuple[int, str]:
        start, end = self.starts[word : word + 2].tolist()
        spellings = self._spellings[start:end]
        if len(spellings) == 1:
            if capital:
                return start, _capitalised(spellings[0])
            only_seen_first = not self.counts[start] and spellings[0].istitle()
            return start, spellings[0].lower() if only_seen_first else spellings[0]
        counts = self.counts[start:end].tolist()
        prior = [
            count + (0.2 if spelling.islower() else 0.1) for count, spelling in zip(counts, spellings, strict=True)
        ]
        if capital:
            for place, spelling in enumerate(spellings):
                if (raised := _capitalised(spelling)) != spelling and raised in spellings:
                    prior[spellings.index(raised)] += 0.8 * prior[place]
                    prior[place] *= 0.2
        total = sum(prior)
        scores = prior[:]
        evidence = (previous, self.before_keys, self.before_counts), (following, self.after_keys, self.after_counts)
        for context, keys, sightings in evidence:
            if context is not None:
                low, high = keys.searchsorted((context << 32 | start, context << 32 | end)).tolist()
                for key, count in zip(keys[low:high].tolist(), sightings[low:high].tolist(), strict=True):
                    place = (key & 0xFFFFFFFF) - start
                    scores[place] *= 1 + count * total / (_PRIOR_STRENGTH * prior[place])
            if capital:
                break  # the next word's counts come from mid-sentence
        best = scores.index(max(scores))
        return start + best, spellings[best]
