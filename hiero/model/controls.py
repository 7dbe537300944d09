"""The rule tables through which users overrule a model: their corrections, and their terms."""

from collections.abc import Mapping
from dataclasses import replace

from hiero.decode import RuleTable
from hiero.decode.sparse_rules import PREFIXES, SparseRules
from hiero.decode.term_rules import RespectingTerms, TermRules
from hiero.grammar import CorpusIndex

CORRECTION, TERM = "Correction", "Term"  # features that count the rules of each, in the place of Rule

# Tuning never sees these two tables, so their weights are set against that of Rule. Chosen on dev sets.
_LEADS = {CORRECTION: 0.0, TERM: -1.0}
_MOST_RULES = 30  # for one source side, as in the corpus's own table


def with_controls(
    corpus: RuleTable, weights: Mapping[str, float], corrections: CorpusIndex | None, terms: bool
) -> tuple[list[RuleTable], dict[str, float]]:
    """The tables, the corpus's first and then that of the corrections, and the weights for them all."""
    tables = [corpus]
    if corrections is not None:
        source = corrections.rule_source(sample_size=None, features=corpus.source.feature_names)
        names = [CORRECTION if name == "Rule" else name for name in corpus.feature_names]
        tables.append(replace(corpus, source=source, renamed=names, rule_limit=_MOST_RULES))
    if sparse := [name for name in weights if name.startswith(PREFIXES)]:
        tables = [replace(t, source=SparseRules(t.source, sparse), renamed=[*t.feature_names, *sparse]) for t in tables]
    if terms:
        tables = [replace(table, source=RespectingTerms(table.source)) for table in tables]
        tables.append(RuleTable(TermRules(TERM)))
    return tables, {**{name: weights.get("Rule", 0) + lead for name, lead in _LEADS.items()}, **weights}
