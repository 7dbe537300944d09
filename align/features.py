"""Candidate links and their features: what the joint model thinks of a link and of those round it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext
from align.joint import JointScorer
from align.links import field, mean_probability, row_numbers
from hiero.core.ragged import Ragged, offsets_of

IDENTITIES = 100  # the commonest forms of each language have a feature each; the last stands for all others
_BORDER = 2
_IN_LINE = ((0, 1), (0, -1), (1, 0), (-1, 0), (0, 2), (0, -2), (2, 0), (-2, 0))
_AROUND = (*_IN_LINE, (1, 1), (-1, -1), (1, -1), (-1, 1), (2, 2), (-2, -2), (1, 2), (-1, -2), (2, 1), (-2, -1))
_WORD_FEATURES = 10
DENSE_FEATURES = 12 + len(_AROUND) + 2 * _WORD_FEATURES


class LinkFeatures(NamedTuple):
    links: Ragged  # soft links with the joint model's probabilities
    model1: Ragged
    dense: NDArray[np.float32]
    identities: NDArray[np.int64]  # of the source word and, counting on from IDENTITIES, of the target word


class _Grid:
    """The link matrices of a shard, each with an empty border, in one flat array."""

    def __init__(self, shard: Bitext) -> None:
        self.widths = shard.target.lengths + 2 * _BORDER
        self.starts = offsets_of((shard.source.lengths + 2 * _BORDER) * self.widths)

    def cells(self, pairs: NDArray[Any], sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.int64]:
        return self.starts[pairs] + (sources + _BORDER) * self.widths[pairs] + targets + _BORDER

    def spread(self, soft: Ragged) -> NDArray[np.float32]:
        """The forward and the backward probability of every cell."""
        matrices = np.zeros((2, self.starts[-1]), np.float32)
        cells = self.cells(row_numbers(soft), field(soft, "source"), field(soft, "target"))
        matrices[:, cells] = field(soft, "forward"), field(soft, "backward")
        return matrices


def _strongest_links(text: Ragged, soft: Ragged, side: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each word of the text, the largest and the total probability of its links."""
    words, probabilities = text.offsets[row_numbers(soft)] + field(soft, side), mean_probability(soft)
    most, total = np.zeros((2, len(text.values)), np.float32)
    np.maximum.at(most, words, probabilities)
    np.add.at(total, words, probabilities)
    return most, total


def _word_features(text: Ragged, records: NDArray[Any], most: NDArray[Any], total: NDArray[Any]) -> NDArray[np.float32]:
    words = records[text.values]
    rarity = np.log(words["rarity"]) / 10
    before, after = np.pad((most, rarity), ((0, 0), (1, 0)))[:, :-1], np.pad((most, rarity), ((0, 0), (0, 1)))[:, 1:]
    filled = text.lengths > 0
    before[:, text.offsets[:-1][filled]] = after[:, text.offsets[1:][filled] - 1] = 0
    kinds = words["script"] == 1, words["script"] == 2
    return np.stack((most, total, rarity, words["null"], *before, *after, *kinds), 1, dtype=np.float32)


def describe_links(shard: Bitext, scorer: JointScorer) -> LinkFeatures:
    soft, model1, grid = scorer.posteriors(shard), scorer.lexical_posteriors(shard), _Grid(shard)
    ordered, lexical = grid.spread(soft), grid.spread(model1)
    mean = (ordered[0] + ordered[1]) / 2
    texts = shard.source, shard.target
    strongest = _strongest_links(texts[0], soft, "source"), _strongest_links(texts[1], soft, "target")

    # Candidates are links that either model finds at all likely, and those that would attach a loose word to one.
    wanted = (mean > 0.02) | (lexical[0] + lexical[1] > 0.3)
    firm = mean_probability(soft) > 0.25
    pairs = row_numbers(soft)[firm]
    places = np.stack((field(soft, "source")[firm], field(soft, "target")[firm])).astype(np.int64)
    for step in _IN_LINE:
        side, moved = int(step[1] != 0), places + np.array(step)[:, None]
        inside = np.flatnonzero((moved[side] >= 0) & (moved[side] < texts[side].lengths[pairs]))
        loose = inside[strongest[side][0][texts[side].offsets[pairs[inside]] + moved[side, inside]] < 0.95]
        wanted[grid.cells(pairs[loose], *moved[:, loose])] = True
    cells = np.flatnonzero(wanted)
    links = Ragged(np.zeros(len(cells), soft.values.dtype), np.searchsorted(cells, grid.starts))
    pairs = row_numbers(links)
    widths = grid.widths[pairs]
    places = np.stack(np.divmod(cells - grid.starts[pairs], widths)) - _BORDER
    for name, values in zip(("source", "target", "forward", "backward"), (*places, *ordered[:, cells]), strict=True):
        field(links, name)[:] = values

    tokens = [text.offsets[pairs] + place for text, place in zip(texts, places, strict=True)]
    records = [side.words for side in scorer.sides]
    words = [records[side][texts[side].values[tokens[side]]] for side in (0, 1)]
    probabilities = np.vstack((ordered[:, cells], lexical[:, cells]))
    relative = [(place + 0.5) / text.lengths[pairs] for text, place in zip(texts, places, strict=True)]
    columns = [
        *probabilities,
        *np.log(probabilities + 0.01) / 4,
        probabilities[0] * probabilities[1],
        probabilities[2] * probabilities[3],
        words[0]["spelling"] == words[1]["spelling"],
        np.abs(relative[0] - relative[1]),
        *(mean[cells + down * widths + right] for down, right in _AROUND),
    ]
    by_word = [_word_features(texts[side], records[side], *strongest[side])[tokens[side]] for side in (0, 1)]
    identities = [np.minimum(words[side]["rank"], IDENTITIES - 1) + side * IDENTITIES for side in (0, 1)]
    return LinkFeatures(links, model1, np.hstack((np.array(columns, np.float32).T, *by_word)), np.stack(identities, 1))
