"""What an explanation holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hiero.decode.steps import Node
from hiero.explanation.glosses import gloss
from hiero.memory.pairs import StoredPair
from hiero.model.result import Result

RuleKind = Literal["joining", "learnt", "corrected", "term", "copied"]
Cause = Literal["same", "glossary", "stored", "spelling", "unreachable", "missed", "outranked", "undecided"]

_KINDS: dict[RuleKind, str] = {
    "joining": "their order, and the end of the sentence",
    "learnt": "from the model's grammar",
    "corrected": "from a correction",
    "term": "a term from the glossary or a correction",
    "copied": "copied, as no rule translates it",
}
_NEGLIGIBLE = 1e-4
MOST_COUNTED = 20  # training pairs of one rule


class Contribution(NamedTuple):
    feature: str
    value: float
    weight: float
    score: float  # their product
    meaning: str


def contributions(values: Mapping[str, float], weights: Mapping[str, float]) -> list[Contribution]:
    """Of the model's features that are not zero, the one with the largest effect first."""
    found = (
        Contribution(name, values[name], weight, values[name] * weight, gloss(name))
        for name, weight in weights.items()
        if abs(values.get(name, 0)) > _NEGLIGIBLE
    )
    return sorted(found, key=lambda part: -abs(part.score))


@dataclass(frozen=True)
class Rule:
    """On its two sides a gap is the number of the rule that fills it."""

    number: int
    kind: RuleKind
    source: list[str | int]
    target: list[str | int]
    features: list[Contribution]
    score: float  # the rules' scores add up to the translation's
    share: float  # of the sum of their sizes, since some are gains and some are costs
    pair_count: int  # of the training pairs that were found to give the rule
    pairs: list[StoredPair]  # a few of them

    @property
    def provenance(self) -> str:
        if self.kind != "term" and self.pair_count:
            count = f"{self.pair_count}{'+' * (self.pair_count >= MOST_COUNTED)}"
            noun = "correction" if self.kind == "corrected" else "training pair"
            return f"found in {count} {noun}{'s' * (self.pair_count > 1)}"
        return _KINDS[self.kind]


@dataclass(frozen=True)
class Derivation:
    """Of one clause: the decoder takes each sentence, and each part of a claim or a very long sentence, alone."""

    source: str
    nodes: list[Node]
    rules: list[Rule]


@dataclass(frozen=True)
class Verdict:
    """Why the wanted translation was not given."""

    wanted: str
    cause: Cause
    message: str
    closest: Result | None = None  # the wanted translation's best derivation or, if it has none, one near it
    margin: float | None = None  # the wanted translation's score less that of the decoder's own
    differences: tuple[Contribution, ...] = ()  # they add up to the margin
    missing_words: tuple[str, ...] = ()  # that no rule for this sentence writes

    @property
    def closest_note(self) -> str | None:
        if self.closest is None or self.closest.text == self.wanted.strip():
            return None
        lead = "The nearest that was found" if self.margin is None else "With these words, it would be written"
        return f"{lead}: {self.closest.text}"


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    result: Result  # what the translator answers
    decoded: Result  # what the decoder makes of the line; the same, unless a stored pair answered
    frame: str | None  # the fixed wording of a claim, round its clauses
    derivations: list[Derivation]
    features: list[Contribution]
    alternatives: list[tuple[str, float]]  # each with its score
    verdict: Verdict | None
    wanted_derivations: list[Derivation]  # those of `verdict.closest`

    @property
    def score(self) -> float:
        return sum(part.score for part in self.features)

    @property
    def stored_note(self) -> str | None:
        if self.result.origin is None:
            return None
        is_correction = any(pair and pair.is_correction for pair in self.result.stored)
        extent = "Part of this" if self.result.answered_by == "decoder" else "This"
        place = "a correction" if is_correction else "the memory"
        return f"{extent} translation comes from {place} ({self.result.origin}). The rules alone would give:"
