from collections.abc import Sequence

from hiero.decode.feature import Scorer

class OrientationScorer(Scorer):
    def __init__(self, names: Sequence[str]) -> None: ...
