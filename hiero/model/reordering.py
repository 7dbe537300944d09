"""How a model reorders: by hierarchical rules, or by phrases that jump. Training and translating both ask here."""

from dataclasses import dataclass, replace

from hiero.core.errors import HieroError
from hiero.decode.features import Feature
from hiero.grammar.features import ORIENTATIONS
from hiero.grammar.limits import ON_DEMAND, PHRASES, Limits
from hiero.phrase import OrientationFeature, PhraseSearch
from hiero.phrase.reordering import DEFAULT_DISTORTION_LIMIT, PHRASE_POP_LIMIT

SYSTEMS = ("hierarchical", "phrase")
_ABOUT_GAPS = ("Gaps", "Swap", "Glue")  # in a phrase-based system these are 0, or say what Rule says
_PHRASE_WEIGHTS = {"Distortion": 0.1, **dict.fromkeys(ORIENTATIONS, 0.25), "Rule": -0.6}
_CHART_POP_LIMIT = 100  # twice as much gains about 0.1 BLEU
_ORIENTATION_WEIGHT = 0.2


@dataclass(frozen=True)
class Reordering:
    """`orientation` None means the system's default: a phrase-based one has the orientation model."""

    system: str = SYSTEMS[0]
    distortion_limit: int | None = None
    orientation: bool | None = None

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS:
            raise HieroError(f"There is no system {self.system!r}. Choose one of: {', '.join(SYSTEMS)}.")
        if self.distortion_limit is not None and not self.by_phrases:
            raise HieroError("Only a phrase-based system has a distortion limit. Add --system phrase, or leave it out.")
        # A saved model must not change with the defaults.
        if self.orientation is None:
            object.__setattr__(self, "orientation", self.by_phrases)
        if self.distortion_limit is None and self.by_phrases:
            object.__setattr__(self, "distortion_limit", DEFAULT_DISTORTION_LIMIT)
        self.method()

    @property
    def by_phrases(self) -> bool:
        return self.system == "phrase"

    @property
    def limits(self) -> Limits:
        return replace(ON_DEMAND, max_gaps=0, max_symbols=PHRASES.max_span) if self.by_phrases else ON_DEMAND

    @property
    def pop_limit(self) -> int:
        return PHRASE_POP_LIMIT if self.by_phrases else _CHART_POP_LIMIT

    def method(self) -> PhraseSearch | None:
        if self.distortion_limit is None:
            return None
        return PhraseSearch(self.distortion_limit, orientations=ORIENTATIONS if self.orientation else ())

    def features(self) -> list[Feature]:
        return [OrientationFeature()] if self.orientation and not self.by_phrases else []

    def rule_features(self, usual: list[str]) -> list[str]:
        if self.by_phrases:
            return [name for name in usual if name not in _ABOUT_GAPS] + list(ORIENTATIONS if self.orientation else ())
        return usual + list(OrientationFeature.reads if self.orientation else ())

    def starting_weights(self, usual: dict[str, float]) -> dict[str, float]:
        if not self.by_phrases:
            return usual | {feature.name: _ORIENTATION_WEIGHT for feature in self.features()}
        unused = (*_ABOUT_GAPS, *(() if self.orientation else ORIENTATIONS))
        return {name: weight for name, weight in (usual | _PHRASE_WEIGHTS).items() if name not in unused}
