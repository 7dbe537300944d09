"""The network as a feature of the decoder."""

from collections.abc import Iterable, Sequence

from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.context import ContextScorer
from hiero.decode.features import ContextFeature, WordIds
from hiero.neural.network import Network
from hiero.neural.scorer import NetworkScorer

# Where tuning starts, beside a weight of 1 for a language model in log10.
NETWORK_WEIGHTS = {
    "ContextWords": 0.45,  # ln of how much likelier the sentence makes each word's translation
    "ContextPhrase": 0.7,  # ln p(the words under the rule are translated as one phrase)
    "SwapNear": 0.3,  # the log odds of a swap, summed over the swapped pairs of neighbouring source words
    "SwapMiddle": 0.15,  # the same, for words two to four places apart
    "SwapFar": 0.02,
}


class NetworkFeature(ContextFeature):
    names = tuple(NETWORK_WEIGHTS)

    def __init__(self, network: Network) -> None:
        self.network, self._ids = network, WordIds(network.target_words)

    def expect(self, vocabularies: Iterable[Vocabulary]) -> None:
        self._ids.expect(vocabularies)

    def scorer(self, weights: Sequence[float]) -> ContextScorer:
        return NetworkScorer(self.network, self._ids, weights)
