"""The phrase-based system, and the orientation model that it shares with hierarchical rules."""

from hiero.phrase.orientation import OrientationFeature
from hiero.phrase.reordering import PhraseSearch
from hiero.phrase.tables import load_reordering_table, with_orientations

__all__ = ["OrientationFeature", "PhraseSearch", "load_reordering_table", "with_orientations"]
