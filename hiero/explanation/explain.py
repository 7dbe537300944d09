"""`hiero.explain`"""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from hiero.core.errors import HieroError
from hiero.explanation.as_html import report
from hiero.explanation.as_text import describe
from hiero.explanation.derivations import derivations_of
from hiero.explanation.findings import Contribution, Derivation, Findings, contributions
from hiero.explanation.verdict import feature_totals, judge
from hiero.model.result import Result
from hiero.model.translator import Translator
from hiero.text.entities.entity import Entity
from hiero.text.normalize import tidy

LONGEST_SOURCE, LONGEST_WANTED = 5_000, 20_000  # characters
_ALTERNATIVES = 5


def _features_as_data(parts: Iterable[Contribution]) -> list[dict[str, Any]]:
    return [part._asdict() for part in parts]


def _clauses_as_data(derivations: Iterable[Derivation]) -> list[dict[str, Any]]:
    return [
        {
            "source": derivation.source,
            "rules": [
                asdict(rule)
                | {"features": _features_as_data(rule.features), "pairs": [pair._asdict() for pair in rule.pairs]}
                for rule in derivation.rules
            ],
        }
        for derivation in derivations
    ]


class Explanation(Findings):
    """It prints as text, and displays in a notebook."""

    def __repr__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str:
        return report(self)

    def to_dict(self) -> dict[str, Any]:
        """All of it, as JSON can hold it."""
        verdict = self.verdict and {
            "wanted": self.verdict.wanted,
            "cause": self.verdict.cause,
            "message": self.verdict.message,
            "margin": self.verdict.margin,
            "differences": _features_as_data(self.verdict.differences),
            "missing_words": list(self.verdict.missing_words),
            "closest": self.verdict.closest and self.verdict.closest.text,
            "clauses": _clauses_as_data(self.wanted_derivations),
        }
        return {
            "source": self.result.source,
            "translation": self.result.text,
            "answered_by": self.result.answered_by,
            "origin": self.result.origin,
            "links": [[list(span) for span in link] for link in self.result.links],
            "decoded": self.decoded.text,
            "frame": self.frame,
            "score": self.score,
            "features": _features_as_data(self.features),
            "clauses": _clauses_as_data(self.derivations),
            "alternatives": [{"translation": text, "score": score} for text, score in self.alternatives],
            "verdict": verdict,
        }


def _frame(result: Result) -> str | None:
    items = [item for plan in result.sentence.plans for item in plan]
    if not any(isinstance(item, str) and item.isalpha() for item in items):
        return None
    return " ".join(item if isinstance(item, str) else item.text if isinstance(item, Entity) else "…" for item in items)


def _check(text: str, role: str, longest: int) -> None:
    if not tidy(text):
        raise HieroError(f"The {role} is empty. Give some text.")
    if "\n" in text.strip():
        raise HieroError(f"The {role} has several lines. Explain one at a time.")
    if len(text) > longest:
        raise HieroError(f"The {role} has {len(text):,} characters, and the limit is {longest:,}. Explain it in parts.")


def explain(translator: Translator, sentence: str, wanted: str | None = None, *, examples: int = 3) -> Explanation:
    """How a raw sentence was translated and, given a `wanted` translation, why not so.

    Each rule comes with up to `examples` of the training pairs that it was learnt from.
    """
    _check(sentence, "sentence", LONGEST_SOURCE)
    if wanted is not None:
        _check(wanted, "wanted translation", LONGEST_WANTED)
    result = translator.detail(sentence)
    decoded = translator.detail(sentence, memory=False) if any(result.stored) else result
    others = decoded.alternatives(_ALTERNATIVES)
    verdict = None if wanted is None else judge(result, decoded, wanted, others)
    return Explanation(
        result,
        decoded,
        _frame(decoded),
        derivations_of(decoded, examples),
        contributions(feature_totals(decoded), decoded.decoder.weights),
        [(other.text, sum(found.score for found in other.translations)) for other in others],
        verdict,
        derivations_of(verdict.closest, examples) if verdict and verdict.closest else [],
    )
