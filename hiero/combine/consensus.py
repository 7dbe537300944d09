"""One sentence's result: its text, its rivals, and the networks that they came from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len, set_cell_size

from hiero.combine.search import PATHS, Sentence, slot_ends
from hiero.combine.spelling import Speller
from hiero.core.errors import HieroError
from hiero.formats.conventions import CDEC
from hiero.formats.nbest import Entry

MOST_NBEST = 10_000
_NO_WORD = "∅"


class Slot(NamedTuple):
    chosen: str  # like a vote, this is empty for no word
    votes: dict[str, str]  # by system


class Network(NamedTuple):
    primary: str  # the system that gave the word order
    slots: list[Slot]

    def __str__(self) -> str:
        table = [["chosen", "votes", *self.slots[0].votes]]
        for chosen, votes in self.slots:
            share = f"{[*votes.values()].count(chosen)}/{len(votes)}"
            table.append([chosen or _NO_WORD, share, *(word or _NO_WORD for word in votes.values())])
        widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
        rows = ("  ".join(map(set_cell_size, row, widths)).rstrip() for row in table)
        return "\n".join([f"Word order of {self.primary}", *rows])


def _quoted(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _best_path(cells: NDArray[np.int32], line: NDArray[np.int32]) -> tuple[float, list[int]]:
    """The choices that spell `line` with the most votes, and the mean of those votes. That is -inf if none does."""
    totals, taken = np.append(0, np.full(len(line), -np.inf)), []  # by the number of words spelt
    for slot in cells:
        votes = (slot[:, None] == np.append(-1, line)).sum(axis=0)
        gains = np.where(votes > 0, votes, -np.inf)
        skipping, taking = totals + gains[0], np.append(-np.inf, totals[:-1] + gains[1:])
        totals = np.maximum(skipping, taking)
        taken.append(taking > skipping)
    words, choices = line.tolist(), []
    for takes in reversed(taken):
        choices.append(words.pop() if takes[len(words)] else -1)
    return totals[-1] / len(cells), choices[::-1]


class Consensus:
    """`text` is the combined translation of line `number`, which counts from 0."""

    def __init__(
        self, number: int, sentence: Sentence, speller: Speller, weights: Mapping[str, float], systems: Sequence[str]
    ) -> None:
        self.number, self._sentence, self._speller, self._weights = number, sentence, speller, weights
        self._voters = [name for name, votes in zip(systems, sentence.voters, strict=True) if votes]
        self._ranked = sentence.rank(weights)
        [self.text] = speller.write(sentence.number, [self._ranked.lines[0]])

    def __repr__(self) -> str:
        return f"Consensus({self.text!r})"

    def nbest(self, count: int) -> list[Entry]:
        """Up to `count` distinct translations. The first is always `text`."""
        if not isinstance(count, int) or not 1 <= count <= MOST_NBEST:
            raise HieroError(f"An n-best list holds from 1 to {MOST_NBEST:,} translations, not {count!r}.")
        best = self._ranked
        # The guard refuses some paths, so more are listed than are wanted.
        others = best if count <= len(best.lines) else self._sentence.rank(self._weights, max(2 * count, PATHS))
        ranks = np.flatnonzero(others.scores <= best.scores[0] + 1e-6)[:count]
        texts = self._speller.write(self._sentence.number, [others.lines[rank] for rank in ranks])
        found = {self.text: (best.features[0], best.scores[0])}
        for text, rank in zip(texts, ranks, strict=True):
            found.setdefault(text, (others.features[rank], others.scores[rank]))
        return [
            Entry(self.number, text, dict(zip(self._weights, values.tolist(), strict=True)), float(score))
            for text, (values, score) in found.items()
        ][:count]

    def _spelt(self, word: int) -> str:
        return self._sentence.words[word] if word >= 0 else ""

    def network(self) -> Network | None:
        """The network that best supports `text`. An empty line has none, and neither has a very long one."""
        sentence = self._sentence
        if not len(sentence.networks.values):
            return None
        networks = [cells[:, sentence.voters] for cells in sentence.networks.select(sentence.voters)]
        paths = [_best_path(cells, self._ranked.lines[0]) for cells in networks]
        best = max(range(len(paths)), key=lambda primary: paths[primary][0])
        slots = [
            Slot(self._spelt(chosen), dict(zip(self._voters, map(self._spelt, cells), strict=True)))
            for chosen, cells in zip(paths[best][1], networks[best].tolist(), strict=True)
        ]
        return Network(self._voters[best], slots)

    def lattice(self) -> str:
        """All the networks side by side, in PLF. Each arc has a feature for each system that votes for it."""
        sentence, names = self._sentence, ["Vote_" + "_".join(name.split()) for name in self._voters]
        networks = sentence.networks.select(sentence.voters)
        cells = networks.values[:, sentence.voters]
        if not len(cells):  # the inputs stand side by side instead
            networks = sentence.inputs
            cells = np.full((len(networks.values), len(names)), -2)
            cells[np.arange(len(cells)), np.repeat(np.arange(len(names)), networks.lengths)] = networks.values
        arcs: defaultdict[int, list[str]] = defaultdict(list)
        # Each later network starts at node 0, which leaves one node unused. It must not be written.
        starts, ends = slot_ends(networks)
        nodes = {node: place for place, node in enumerate(sorted({*starts, *ends}))}
        for start, end, slot in zip(starts, ends, cells.tolist(), strict=True):
            for word in dict.fromkeys(word for word in slot if word >= -1):
                votes = ",".join(f"{_quoted(name)}:1" for name, vote in zip(names, slot, strict=True) if vote == word)
                label = _quoted(self._spelt(word) or CDEC.epsilon)
                arcs[nodes[start]].append(f"({label},{{{votes}}},{nodes[end] - nodes[start]}),")
        return "(" + "".join(f"({''.join(arcs[node])})," for node in sorted(arcs)) + ")"
