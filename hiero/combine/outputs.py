"""Several systems' translations of one text, as word ids."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from align.bitext import LONGEST_PIECE, Bitext, Runner
from align.joint import JointModel
from hiero.combine.alignment import build_networks
from hiero.combine.units import Cutter
from hiero.core.parallel import ordered_map
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START, Vocabulary

START, END = 0, 1  # the markers' ids in every vocabulary here
LONGEST_LINE = LONGEST_PIECE  # units


def with_markers(lines: Ragged) -> Ragged:
    """Each line between the sentence markers. An empty one stays empty."""
    filled = lines.lengths > 0
    places = np.column_stack((lines.offsets[:-1], lines.offsets[1:]))[filled].ravel()
    values = np.insert(lines.values, places, np.tile([START, END], len(places) // 2))
    return Ragged(values, lines.offsets + 2 * np.append(0, filled.cumsum()))


class Outputs:
    """`lines` and `spelt` have a row for each sentence and system, sentence by sentence: of `words`, and of `forms`.

    A form is a word as it was written, with any space before it.
    """

    def __init__(self, texts: Sequence[Sequence[str]], language: str) -> None:
        self.texts, self.systems, self.cutter = texts, len(texts), Cutter(language)
        self.words = Vocabulary([SENTENCE_START, SENTENCE_END])
        self.forms: list[str] = []
        self.word_of_form: list[int] = []
        self._form_ids: dict[tuple[str, str], int] = {}
        self.spelt, self.lines = self.encode(line for lines in zip(*texts, strict=True) for line in lines)

    def __len__(self) -> int:
        return len(self.lines) // self.systems

    def _add(self, unit: tuple[str, str]) -> int:
        self._form_ids[unit] = len(self.forms)
        self.forms.append(unit[0])
        self.word_of_form.append(self.words.add(unit[1]))
        return self._form_ids[unit]

    def encode(self, lines: Iterable[str]) -> tuple[Ragged, Ragged]:
        """The forms and the words of raw lines."""
        ids = self._form_ids
        spelt = Ragged.from_rows(
            [ids[unit] if unit in ids else self._add(unit) for unit in zip(*self.cutter.cut(line), strict=True)]
            for line in lines
        )
        return spelt, Ragged(np.array(self.word_of_form, np.int32)[spelt.values], spelt.offsets)

    def of(self, sentence: int, rows: Ragged | None = None) -> Ragged:
        """One sentence's rows, by default of `lines`."""
        rows = self.lines if rows is None else rows
        return rows.select(slice(sentence * self.systems, (sentence + 1) * self.systems))

    def networks(self, threads: int | None) -> Iterator[Ragged]:
        """Each sentence's networks, by an aligner trained on every pair of lines. A long sentence has none."""
        pairs = np.array([*combinations(range(self.systems), 2)], np.int64).reshape(-1, 2)
        short = self.lines.lengths.reshape(-1, self.systems).max(axis=1) <= LONGEST_LINE
        rows = (np.flatnonzero(short)[:, None, None] * self.systems + pairs).reshape(-1, 2)
        links = None
        if self.lines.lengths[rows].all(axis=1).any():
            words = list(self.words)
            bitext = Bitext.checked(self.lines.select(rows[:, 0]), self.lines.select(rows[:, 1]), words, words)
            aligner = JointModel.train(bitext, Runner(threads))
            links = Ragged.concatenate([*ordered_map(aligner.posteriors, bitext.shards(), threads)])
        for sentence, start in enumerate((short.cumsum() - 1) * len(pairs)):
            if links is None or not short[sentence]:
                yield Ragged(np.empty((0, self.systems), np.int32), np.zeros(self.systems + 1, np.int64))
            else:
                yield build_networks(self.of(sentence), links.select(slice(start, start + len(pairs))))
