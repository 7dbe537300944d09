"""ITG-constrained alignment: the biparser picks, among likely links, the best set that an ITG can derive."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from align.biparser import Parsed, biparse
from align.bitext import Bitext
from align.links import chosen_rows, contains, field, filtered, hardened, mean_probability, row_numbers, soft_links
from align.pruning import POSTERIOR, Pruner
from hiero.core.ragged import Ragged

MOST_WORDS = 5
_LEAST_GAIN = -0.2  # a link that loses a little may still complete a block
_TANGLED_SHARE, _TANGLED_WORDS = 1 / 3, 4


class Grammar(NamedTuple):
    most_words: int  # on one side of a terminal rule
    gaps: bool
    link_weights: tuple[float, ...]  # of the probability, of the base model's opinion, and of being a link
    shape_weights: tuple[float, ...] = (0.0, 0.0, 0.0)  # of a rule's links after the first, a gap, an inversion


class Beliefs(NamedTuple):
    """What is known about a shard's links before parsing."""

    links: Ragged  # soft links; `forward` is the base model's opinion, `backward` the best probability there is
    model1: Ragged | None

    @property
    def features(self) -> NDArray[np.float32]:
        return np.stack(
            (field(self.links, "backward"), field(self.links, "forward"), np.ones(len(self.links.values), "f4")), 1
        )

    def gains(self, grammar: Grammar) -> NDArray[np.float32]:
        return (self.features * np.array(grammar.link_weights, np.float32)).sum(1)


def parse(shard: Bitext, beliefs: Beliefs, gains: NDArray[np.float32], grammar: Grammar, pruner: Pruner) -> Parsed:
    useful = gains > (_LEAST_GAIN if grammar.most_words > 1 else 0)
    candidates = filtered(soft_links(beliefs.links, gains, gains), useful)
    return biparse(shard, candidates, beliefs.links, beliefs.model1 if pruner.needs_model1 else None, grammar, pruner)


def _linked_words(shard: Bitext, links: Ragged) -> NDArray[np.int64]:
    """For each pair, how many words have a link, on the side with fewer."""
    counts = []
    for text, positions in zip((shard.source, shard.target), links.values.T, strict=True):
        linked = np.zeros(len(text.values), bool)
        linked[text.offsets[row_numbers(links)] + positions] = True
        counts.append(filtered(text, linked).lengths)
    return np.minimum(*counts)


def constrain(shard: Bitext, beliefs: Beliefs, grammar: Grammar, pruner: Pruner) -> tuple[Ragged, NDArray[np.bool_]]:
    """The links, and which pairs were too long or too tangled and so keep their unconstrained links."""
    gains = beliefs.gains(grammar)
    free, result = hardened(beliefs.links, gains > 0), parse(shard, beliefs, gains, grammar, pruner)
    before = _linked_words(shard, free)
    lost = before - _linked_words(shard, result.links)
    good = result.parsed & (lost <= np.maximum(_TANGLED_SHARE * before, _TANGLED_WORDS))
    return chosen_rows(result.links, free, good), ~good


def constrain_links(shard: Bitext, soft: Ragged, base: Ragged) -> tuple[Ragged, NDArray[np.bool_]]:
    """`constrain`, with no gold links. A link of the base model gains by its probability; any other loses."""
    in_base = contains(hardened(soft), base)
    beliefs = Beliefs(soft_links(soft, in_base, mean_probability(soft)), None)
    return constrain(shard, beliefs, Grammar(MOST_WORDS, False, (0.3, 0.3, -0.3)), POSTERIOR._replace(beam=1))
