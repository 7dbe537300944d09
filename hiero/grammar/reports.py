"""What a grammar holds, and how two differ, as plain data that JSON can hold."""

from collections.abc import Iterable, Mapping
from typing import Any

from hiero.grammar.comparison import Comparison
from hiero.grammar.records import RuleStream
from hiero.grammar.survey import Survey
from hiero.grammar.symbols import RuleView, Symbols, format_side

Rules = tuple[Iterable[RuleStream], Symbols]


def _rounded(values: Mapping[str, float]) -> dict[str, float]:
    """To the digits that a 32-bit float has."""
    return {name: float(f"{value:.7g}") for name, value in values.items()}


def describe_rule(rule: RuleView) -> dict[str, Any]:
    sides = {"label": rule.label, "source": format_side(rule.source), "target": format_side(rule.target)}
    return {**sides, "features": _rounded(rule.features), "links": rule.links}


def statistics(rules: Rules) -> dict[str, Any]:
    survey = Survey(*rules)
    return {
        "rules": survey.rules,
        "source_sides": survey.source_sides,
        "most_rules_of_a_side": survey.most_rules,
        "rules_that_swap_gaps": survey.reordering,
        "source_words": survey.source_words,
        "target_words": survey.target_words,
        "rules_by_label": survey.by_label,
        "rules_by_gaps": survey.by_gaps,
        "rules_by_source_length": survey.by_source_length,
        "rules_by_target_length": survey.by_target_length,
        "features": {
            name: {"rules": uses, **_rounded({"lowest": lowest, "mean": mean, "highest": highest})}
            for name, (uses, lowest, highest, mean) in survey.features.items()
        },
    }


def differences(old: Rules, new: Rules, tolerance: float = 1e-5, limit: int = 10) -> dict[str, Any]:
    """All differences are counted, and `limit` rules of each kind are listed."""
    found = Comparison(*old, *new, tolerance, limit)
    return {
        "same": found.same,
        "changed": found.changed,
        "removed": found.removed,
        "added": found.added,
        "changes_by_feature": found.changes_by_feature,
        "changed_rules": [{**describe_rule(rule), "old_features": _rounded(was)} for rule, was in found.changed_rules],
        "removed_rules": list(map(describe_rule, found.removed_rules)),
        "added_rules": list(map(describe_rule, found.added_rules)),
    }
