"""What speaks for each n-gram of the systems' translations: its votes, its stems' votes, and the rest of the text."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from align.spelling import stem
from hiero.combine.ngrams import ORDER, SentenceNgrams
from hiero.combine.outputs import Outputs, with_markers
from hiero.core.ragged import Ragged, offsets_of

Array = NDArray[Any]

_STEM_LETTERS = 4
_NEAR = 10  # sentences on each side that are likely to share a subject
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def _hashes(words: Iterable[str]) -> NDArray[np.uint64]:
    return np.frombuffer(b"".join(blake2b(word.encode(), digest_size=8).digest() for word in words), "<u8")


def _window_sums(groups: Array, places: Array, amounts: Array, reach: int) -> Array:
    """For each item, the sum of the amounts in its group at up to `reach` places from its own."""
    keys = groups * (places.max() + 2 * reach + 1) + places
    order = np.argsort(keys)
    keys, totals = keys[order], np.append(0, amounts[order].cumsum(dtype=np.float64))
    sums = np.empty(len(keys), np.float32)
    sums[order] = totals[keys.searchsorted(keys + reach, "right")] - totals[keys.searchsorted(keys - reach)]
    return sums


class Evidence:
    """Every array has a row for each entry of each sentence's `SentenceNgrams`, between `offsets`."""

    def __init__(self, outputs: Outputs) -> None:
        marked = with_markers(outputs.lines)
        self.ngrams = [SentenceNgrams(outputs.of(sentence, marked)) for sentence in range(len(outputs))]
        sizes = [len(ngrams.entries) for ngrams in self.ngrams]
        self.offsets, self.sentence = offsets_of(sizes), np.repeat(np.arange(len(sizes)), sizes)
        entries, base = np.concatenate([ngrams.entries for ngrams in self.ngrams]), self.offsets[self.sentence]
        self.prefix, self.suffix, self.first = (entries[name] + base for name in ("prefix", "suffix", "first"))
        self.by_order = [np.flatnonzero(entries["order"] == order) for order in range(1, ORDER + 1)]
        self.word, self.is_first = entries["word"], self.first == np.arange(len(entries))
        self.voters = (outputs.lines.lengths > 0).reshape(len(outputs), -1)  # by sentence and system
        self.holders = np.concatenate([ngrams.holders for ngrams in self.ngrams])
        self.share = (self.holders.sum(axis=1) / self.voters.sum(axis=1).clip(1)[self.sentence]).astype(np.float32)
        self._words = list(outputs.words)
        self.key = self._keys(self._words)  # the same for an n-gram in any text
        self.keys, self.kind = np.unique(self.key, return_inverse=True)
        self.mass = np.bincount(self.kind, self.share * self.is_first)  # by kind: the sum of its shares

    def _summed(self, by_word: Array, factor: Any = 1) -> Array:
        """Over the words of each n-gram. The sum so far is multiplied by `factor` at each word."""
        sums = np.zeros((len(self.word), *by_word.shape[1:]), by_word.dtype)
        for rows in self.by_order:
            sums[rows] = sums[self.prefix[rows]] * factor + by_word[self.word[rows]]
        return sums

    def _keys(self, words: Iterable[str]) -> Array:
        return self._summed(_hashes(words), _MULTIPLIER)

    def held_by(self, references: list[Ragged]) -> Array:
        """Whether any reference holds each entry. A reference has a row for each sentence."""
        held = np.zeros(len(self.word), bool)
        for marked in map(with_markers, references):
            for sentence, ngrams in enumerate(self.ngrams):
                held[self.offsets[sentence] + ngrams.held_by(marked[sentence])] = True
        return held

    def _stem_share(self) -> Array:
        """The share of systems that have the n-gram if endings are ignored."""
        keys = self._keys(stem(word, _STEM_LETTERS) for word in self._words) + self.sentence.astype(np.uint64)
        groups = np.unique(keys, return_inverse=True)[1]
        return np.bincount(groups, self.share * self.is_first).clip(max=1)[groups]

    def _word_kinds(self) -> Array:
        kinds = [
            (word[0] == " ", word == ",", not word[0].isalnum(), any(map(str.isdigit, word)), np.log(len(word)))
            for word in self._words
        ]
        return self._summed(np.array(kinds, np.float32))

    def kinship(self) -> NDArray[np.float32]:
        """For each two systems, how many more of their word pairs they share than two systems usually do."""
        held = self.holders[self.by_order[1]].astype(np.float32)
        shared = held.T @ held
        shared /= np.sqrt(np.outer(shared.diagonal(), shared.diagonal())).clip(1)
        others = ~np.eye(len(shared), dtype=bool) & (shared > 0)
        return (shared - shared[others].sum() / max(others.sum(), 1)).astype(np.float32) * others

    def features(self, known_mass: Array, known_sentences: int, kinship: Array) -> NDArray[np.float32]:
        """A column for each entry, and last a row for each system.

        Tuning saw each kind of n-gram with `known_mass` in `known_sentences`, which tells a short text what is common.
        """
        share, sentence, kind, unigrams = self.share, self.sentence, self.kind, self.by_order[0]
        own, repeat = share[self.first], ~self.is_first
        elsewhere = (self.mass[kind] - own).clip(0)
        support = np.log((elsewhere + 0.3) / np.bincount(kind, self.is_first)[kind])  # its usual share elsewhere
        rate = np.log((elsewhere + known_mass[kind]) / (len(self.ngrams) + known_sentences) + 0.002) / 3 + 1
        word_rates = np.zeros(len(self._words), np.float32)
        np.maximum.at(word_rates, self.word[unigrams], (rate[unigrams] + 2).astype(np.float32))
        commonness = self._summed(word_rates - 2)
        near = (_window_sums(kind, sentence, share * self.is_first, _NEAR) - own).clip(0)
        words, squares = (
            np.bincount(sentence[unigrams], share[unigrams] ** power, len(self.ngrams)) for power in (1, 2)
        )
        agreement = (squares / words.clip(1))[sentence]
        logs, context = np.log(share + 0.01), np.log1p(3 * near)
        votes = self.holders.sum(axis=1).clip(1)
        kin = ((self.holders @ kinship) * self.holders).sum(axis=1) / votes  # akin systems repeat each other's mistakes
        rows = (
            *(np.ones(len(share)), share, share**2, logs, repeat, repeat * own),
            *(logs[self.prefix] + logs[self.suffix], np.minimum(share[self.prefix], share[self.suffix])),
            np.log(self._stem_share() + 0.01) - logs[self.first],
            *(agreement, agreement * share, np.log(words.clip(1) / 20)[sentence]),
            *(support, rate, rate**2, rate * share, commonness, commonness * share),
            *(context, near.clip(max=1), context * rate, context * share),
            *(kin, 3 * kin / votes, share == 1),
            *self._word_kinds().T,
            *((self.holders - share[:, None]) * self.voters[sentence]).T,
        )
        return np.array(rows, np.float32)
