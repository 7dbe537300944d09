"""Which span pairs the biparser keeps: fixed pruners, and DPDI (Liu, Li and Zhou 2010), which is trained."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from align.biparser import span_features
from align.gold import Examples
from hiero.core.ragged import Ragged, offsets_of

# As in spans.pxd. The first two are Model 1's; "inside" and "crossing" are sums of link probabilities.
SPAN_FEATURES = ("forward", "backward", "inside", "crossing", "inside_share", "crossing_share", "length", "position")
_TRAINING_SPANS = 4000
_RIVALS = 12


class Pruner(NamedTuple):
    weights: tuple[float, ...]
    beam: int  # target spans for each source span

    @property
    def needs_model1(self) -> bool:
        return any(self.weights[:2])


TIC_TAC_TOE = Pruner((1, 1, 0, 0, 0, 0, 0, 0), 3)
POSTERIOR = Pruner((0, 0, 0, -1, 0, 0, 0, 0), 3)
PRUNERS = ("dpdi", "posterior", "tic-tac-toe")


def consistent_spans(links: NDArray[np.int32]) -> NDArray[np.int64]:
    """The pairs of spans that start and end in linked words and that no link leaves."""
    sources, targets = links.astype(np.int64).T
    words = np.unique(sources)
    first, last = (words[ends][:, None] for ends in np.triu_indices(len(words)))
    within = (first <= sources) & (sources <= last)
    low = np.where(within, targets, np.iinfo(np.int32).max).min(1, keepdims=True)
    high = np.where(within, targets, -1).max(1, keepdims=True)
    closed = (((low <= targets) & (targets <= high)) == within).all(1)
    return np.hstack((first, last + 1, low, high + 1))[closed]


def train_dpdi(examples: Examples, probabilities: Ragged, model1: Ragged, seed: int) -> Pruner:
    """Weights, by MERT, that most often rank a source span's gold target span above its strongest rivals."""
    from hiero.core.mert import Candidates, optimise

    random = np.random.default_rng(seed)
    fixed = np.array([TIC_TAC_TOE.weights, POSTERIOR.weights], np.float32)
    groups = []
    for pair, links in enumerate(examples.sure):
        sources, targets = len(examples.bitext.source[pair]), len(examples.bitext.target[pair])
        target_spans = np.stack(np.triu_indices(targets + 1, 1), 1)
        gold = random.permutation(consistent_spans(links))[: _TRAINING_SPANS // len(examples.sure) + 1]
        spans = np.repeat(gold[:, None], len(target_spans) + 1, 1)
        spans[:, :-1, 2:] = target_spans
        described = span_features(sources, targets, probabilities, model1, pair, spans.reshape(-1, 4))
        for features, rows in zip(described.reshape(*spans.shape[:2], -1), spans, strict=True):
            wrong = features[(rows != rows[-1]).any(1)]
            rivals = np.unique(np.argsort(-wrong @ fixed.T, axis=0, kind="stable")[:_RIVALS])
            groups.append(np.vstack((wrong[rivals], features[-1:])))  # last, so that it wins no tie
    offsets = offsets_of([len(group) for group in groups])
    is_gold = np.zeros((offsets[-1], 1))
    is_gold[offsets[1:] - 1] = 1
    candidates = Candidates(np.concatenate(groups), is_gold, offsets)
    weights = optimise(candidates, lambda totals: totals[:, 0], POSTERIOR.weights, restarts=1, seed=seed, threads=1)
    return POSTERIOR._replace(weights=tuple((weights / np.abs(weights).max()).tolist()))
