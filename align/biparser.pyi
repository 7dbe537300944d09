from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext
from align.itg import Grammar
from align.pruning import Pruner
from hiero.core.ragged import Ragged

LONGEST_PAIR: int

class Parsed(NamedTuple):
    links: Ragged
    parsed: NDArray[np.bool_]
    scores: NDArray[np.float64]
    shapes: NDArray[np.int32]
    span_pairs: int
    derivations: NDArray[np.float64]

def biparse(
    bitext: Bitext, candidates: Ragged, probabilities: Ragged, model1: Ragged | None, grammar: Grammar, pruner: Pruner
) -> Parsed: ...
def span_features(
    sources: int, targets: int, probabilities: Ragged, model1: Ragged, pair: int, spans: NDArray[np.int64]
) -> NDArray[np.float32]: ...
