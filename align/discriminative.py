"""Training DITG and HP-DITG on gold links: the link classifier, the pruner, and then the grammar's weights by MERT."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from align.biparser import LONGEST_PAIR
from align.bitext import Bitext
from align.classifier import LinkClassifier
from align.features import LinkFeatures, describe_links
from align.gold import Examples, accuracy, link_statistics
from align.itg import MOST_WORDS, Beliefs, Grammar, constrain, parse
from align.joint import JointScorer
from align.links import contains, hardened, mean_probability, row_numbers, soft_links
from align.pruning import POSTERIOR, TIC_TAC_TOE, Pruner, train_dpdi
from hiero.core.errors import HieroError
from hiero.core.ragged import Ragged

GRAMMARS = {"ditg": Grammar(1, False, (0.8, 0.2, -0.3)), "hp-ditg": Grammar(MOST_WORDS, True, (0.8, 0.2, -0.35))}
FEWEST_PAIRS, MOST_PAIRS = 10, 3000
_ROUNDS, _TRIALS = 3, 5
_STEP = 0.07


def usable_examples(examples: Examples, seed: int) -> Examples:
    usable = np.flatnonzero((examples.bitext.longer_lengths <= LONGEST_PAIR) & (examples.sure.lengths > 0))
    if len(usable) < FEWEST_PAIRS:
        raise HieroError(
            f"Only {len(usable)} gold pairs have a sure link and at most {LONGEST_PAIR} words a side. "
            f"Give at least {FEWEST_PAIRS}, or align without gold links."
        )
    return examples.select(np.sort(np.random.default_rng(seed).permutation(usable)[:MOST_PAIRS]))


def beliefs_from(features: LinkFeatures, probabilities: NDArray[np.float32]) -> Beliefs:
    return Beliefs(soft_links(features.links, mean_probability(features.links), probabilities), features.model1)


def choose_pruner(name: str, examples: Examples, beliefs: Beliefs, seed: int) -> Pruner:
    if name != "dpdi":
        return POSTERIOR if name == "posterior" else TIC_TAC_TOE
    assert beliefs.model1 is not None
    return train_dpdi(examples, beliefs.links, beliefs.model1, seed)


def tune_grammar(start: Grammar, pruner: Pruner, examples: Examples, beliefs: Beliefs, seed: int) -> Grammar:
    """The weights with the lowest AER. MERT proposes them, choosing among the parses under all weights tried so far."""
    from hiero.core.mert import Candidates, optimise

    random, pairs = np.random.default_rng(seed), len(examples.bitext)
    offered, link_features = hardened(beliefs.links), beliefs.features
    owners = row_numbers(offered)
    tried, features, statistics = [], [], []

    def attempt(weights: NDArray[np.float64]) -> None:
        weights = weights / np.abs(weights[:2]).sum()  # gains stay on the scale of probabilities
        grammar = start._replace(link_weights=tuple(weights[:3].tolist()), shape_weights=tuple(weights[3:].tolist()))
        result = parse(examples.bitext, beliefs, beliefs.gains(grammar), grammar, pruner)
        used = contains(offered, result.links)
        sums = [np.bincount(owners, column * used, pairs) for column in link_features.T]
        features.append(np.column_stack((*sums, result.shapes)))
        statistics.append(link_statistics(result.links, examples.sure, examples.possible))
        tried.append((float(accuracy(statistics[-1].sum(0))), grammar))

    def best() -> Grammar:
        return max(tried, key=lambda trial: trial[0])[1]

    attempt(np.array(start.link_weights + start.shape_weights))
    for _ in range(_ROUNDS):
        centre = np.array(best().link_weights + best().shape_weights)
        for _ in range(_TRIALS):
            attempt(centre + random.normal(0, _STEP, len(centre)))
        by_pair = [np.stack(rows, 1).reshape(pairs * len(rows), -1) for rows in (features, statistics)]
        candidates = Candidates(by_pair[0], by_pair[1], np.arange(pairs + 1) * len(tried))
        attempt(optimise(candidates, accuracy, centre, restarts=0, seed=seed, threads=1))
    return best()


class SupervisedModel(NamedTuple):
    classifier: LinkClassifier
    grammar: Grammar
    pruner: Pruner

    @classmethod
    def train(cls, model: str, pruner_name: str, examples: Examples, scorer: JointScorer, seed: int) -> Self:
        features = describe_links(examples.bitext, scorer)
        classifier, held_out = LinkClassifier.train(examples, features, seed)
        beliefs = beliefs_from(features, held_out)
        pruner = choose_pruner(pruner_name, examples, beliefs, seed)
        return cls(classifier, tune_grammar(GRAMMARS[model], pruner, examples, beliefs, seed), pruner)

    def beliefs(self, shard: Bitext, scorer: JointScorer) -> Beliefs:
        features = describe_links(shard, scorer)
        return beliefs_from(features, self.classifier.probabilities(features))

    def align(self, shard: Bitext, scorer: JointScorer) -> tuple[Ragged, NDArray[np.bool_]]:
        return constrain(shard, self.beliefs(shard, scorer), self.grammar, self.pruner)
