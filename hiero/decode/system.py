"""What a decoder searches: rule tables, stateful features and a goal. Weights and pruning are not part of it."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hiero.core.errors import HieroError
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.builtin_rules import SENTENCE, GlueRules, PassThroughRules
from hiero.decode.features import Feature, NgramFeature
from hiero.grammar.source import RuleSource
from hiero.lm import LanguageModel

PassThrough = Literal["unknown", "all", "none"]


@dataclass(frozen=True)
class RuleTable:
    source: RuleSource
    max_span: int | None = None  # source words under a whole rule
    rule_limit: int | None = None  # the best rules kept for one source side and label
    fallback: bool = False  # used only for words that have no one-word rule in an earlier table
    renamed: Sequence[str] | None = None  # in place of the source's feature names
    at_start: bool = False  # its rules must start at the first word

    @property
    def feature_names(self) -> Sequence[str]:
        return self.source.feature_names if self.renamed is None else self.renamed


class WordPenalty(NamedTuple):
    name: str = "WordPenalty"
    value: float = -1 / math.log(10)  # for each target word
    count_markers: bool = False


class System:
    """A derivation must span the input and its two markers with one of the `goal_labels`.

    `arc_features` names the features that lattices may carry. Features of the same name add up.
    """

    def __init__(
        self,
        tables: Sequence[RuleTable],
        features: Sequence[Feature],
        word_penalty: WordPenalty,
        goal_labels: Collection[str] = (SENTENCE,),
        arc_features: Sequence[str] = (),
    ) -> None:
        if any(len(table.feature_names) != len(table.source.feature_names) for table in tables):
            raise ValueError("a table needs one name for each feature of its source")
        self.tables, self.features, self.word_penalty = tuple(tables), tuple(features), word_penalty
        self.goal_labels, self.arc_features = frozenset(goal_labels), tuple(arc_features)
        self.labels = Vocabulary(label for table in tables for label in table.source.labels)
        names = [name for table in tables for name in table.feature_names]
        names += [*(feature.name for feature in features), word_penalty.name, *arc_features]
        self.feature_names = list(dict.fromkeys(names))
        self.columns = {name: column for column, name in enumerate(self.feature_names)}
        for feature in features:
            feature.expect(table.source.target_words for table in tables if table.source.target_words is not None)


def standard_system(
    grammars: Sequence[RuleSource | RuleTable],
    language_models: Sequence[LanguageModel | Feature] = (),
    *,
    max_span: int | None = 15,
    rule_limit: int | None = None,
    pass_through: PassThrough = "unknown",
    goal: str | None = None,
    arc_features: Sequence[str] = (),
) -> System:
    """Grammars with glue and pass-through rules. Glue joins pieces of any label; a `goal` label turns it off."""
    tables = [entry if isinstance(entry, RuleTable) else RuleTable(entry, max_span, rule_limit) for entry in grammars]
    if pass_through != "none":
        tables.append(RuleTable(PassThroughRules({"X": 1}, "PassThrough"), fallback=pass_through == "unknown"))
    labels = list(dict.fromkeys(label for table in tables for label in table.source.labels))
    if goal is not None and goal not in labels:
        raise HieroError(f"No rule has the goal label [{goal}]. Choose one of: {', '.join(labels[:20])}.")
    first_labels, next_labels = (labels, labels) if goal is None else ([goal], [])
    tables.append(RuleTable(GlueRules(first_labels, next_labels, "Glue", count_first=False)))
    features = [
        model if isinstance(model, Feature) else NgramFeature(model, f"LanguageModel{number if number > 1 else ''}")
        for number, model in enumerate(language_models, 1)
    ]
    return System(tables, features, WordPenalty(), arc_features=arc_features)
