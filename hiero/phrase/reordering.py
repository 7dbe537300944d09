"""Phrase-based search, as a part of a `System`.

rules = index.rule_source(features=[*DEFAULT_WEIGHTS, *ORIENTATIONS])
decoder = Decoder([rules], [language_model], weights, method=PhraseSearch(distortion_limit=8))
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from hiero.core.errors import HieroError
from hiero.decode.builtin_rules import SENTENCE, GlueRules
from hiero.decode.system import SearchMethod, System
from hiero.grammar.features import ORIENTATIONS
from hiero.phrase.stacks import StackSearch

DEFAULT_DISTORTION_LIMIT = 6
MAX_DISTORTION_LIMIT = 64
PHRASE_POP_LIMIT = 500  # for each stack


@dataclass(frozen=True)
class PhraseSearch(SearchMethod):
    """Translates phrases in any order that the limit allows. Rules with gaps are not used.

    `distortion` names the feature that is minus the words jumped over. `orientations` are the six features of rules
    that hold a reordering model, or none; in a translation, each is the sum over the joins of its kind.
    """

    distortion_limit: int = DEFAULT_DISTORTION_LIMIT
    distortion: str = "Distortion"
    orientations: Sequence[str] = ORIENTATIONS

    def __post_init__(self) -> None:
        if not isinstance(self.distortion_limit, int) or not 0 <= self.distortion_limit <= MAX_DISTORTION_LIMIT:
            raise HieroError(f"The distortion limit must be a whole number from 0 to {MAX_DISTORTION_LIMIT}.")
        if self.orientations and not len(set(self.orientations)) == len(self.orientations) == len(ORIENTATIONS):
            raise ValueError("a reordering model has six different features")

    @property
    def names(self) -> Sequence[str]:
        return [self.distortion, *self.orientations]

    @property
    def reads(self) -> Sequence[str]:
        return self.orientations

    def strategy(self, system: System, weights: Mapping[str, float]) -> StackSearch:
        glue = [isinstance(table.source, GlueRules) for table in system.tables]
        if glue != [False] * (len(glue) - 1) + [True] or system.goal_labels != {SENTENCE}:
            raise ValueError("phrase-based search needs the built-in glue rules as the last table, and their goal")
        return StackSearch(system, weights, self.distortion_limit, self.distortion, self.orientations)
