"""The rule tables through which users overrule a model: their corrections, and their terms."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from hiero.decode import RuleTable
from hiero.decode.term_rules import RespectingTerms, TermRules
from hiero.grammar import CorpusIndex

CORRECTION, TERM = "Correction", "Term"  # features that count the rules of each, in the place of Rule

# Tuning never sees these two tables, so their weights are set against that of Rule. Chosen on dev sets.
_LEADS = {CORRECTION: 0.0, TERM: -1.0}
_MOST_RULES = 30  # for one source side, as in the corpus's own table


def correction_rules(corrections: CorpusIndex, corpus: RuleTable) -> RuleTable:
    """A table with the features of the corpus's."""
    source = corrections.rule_source(sample_size=None, features=corpus.source.feature_names)
    names = [CORRECTION if name == "Rule" else name for name in corpus.feature_names]
    return replace(corpus, source=source, renamed=names, rule_limit=_MOST_RULES)


def with_terms(tables: Sequence[RuleTable]) -> list[RuleTable]:
    """The same tables, kept off the words of terms, and then one for the terms."""
    return [*(replace(table, source=RespectingTerms(table.source)) for table in tables), RuleTable(TermRules(TERM))]


def control_weights(weights: Mapping[str, float]) -> dict[str, float]:
    return {name: weights.get("Rule", 0) + lead for name, lead in _LEADS.items()}
