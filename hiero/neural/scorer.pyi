from collections.abc import Sequence

from hiero.decode.context import ContextScorer
from hiero.decode.features import WordIds
from hiero.neural.network import Network

class NetworkScorer(ContextScorer):
    def __init__(self, network: Network, network_ids: WordIds, weights: Sequence[float]) -> None: ...
