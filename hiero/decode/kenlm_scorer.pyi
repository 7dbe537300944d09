from collections.abc import Callable

from hiero.decode.feature import Scorer

class KenlmScorer(Scorer):
    def __init__(self, model: object, new_state: Callable[[], object]) -> None: ...
