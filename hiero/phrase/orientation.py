"""The orientation model of phrase pairs, as a feature for hierarchical rules."""

from hiero.decode.feature import Scorer
from hiero.decode.features import Feature
from hiero.grammar.features import GAP_ORIENTATIONS, ORIENTATIONS
from hiero.phrase.orientation_scorer import OrientationScorer


class OrientationFeature(Feature):
    """The sum over a derivation's rules of ln p(orientation | rule), on both sides. Rules must have what it `reads`."""

    name = "Orientation"
    lasting_states = True
    reads = (*ORIENTATIONS, GAP_ORIENTATIONS)

    def scorer(self) -> Scorer:
        return OrientationScorer(self.reads)
