"""What a decoder searches: rule tables, stateful features and a goal. Weights and pruning are not part of it."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self, get_args

from hiero.core.errors import HieroError
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.builtin_rules import SENTENCE, GlueRules, PassThroughRules
from hiero.decode.features import ContextFeature, Feature, NgramFeature
from hiero.decode.strategy import Strategy
from hiero.grammar.source import RuleSource
from hiero.lm import LanguageModel

PassThrough = Literal["needed", "unknown", "all", "none"]

DEFAULT_MAX_SPAN = 15


@dataclass(frozen=True)
class RuleTable:
    source: RuleSource
    max_span: int | None = None  # source words under a whole rule
    rule_limit: int | None = None  # the best rules kept for one source side and label
    fallback: bool = False  # used only for words that have no one-word rule in an earlier table
    renamed: Sequence[str] | None = None  # in place of the source's feature names
    at_start: bool = False  # its rules must start at the first word
    last_resort: bool = False  # a translation uses as few of its rules as it can, whatever they score
    in_context: bool = False  # the system's feature in context scores its rules

    def __post_init__(self) -> None:
        # Native code trusts a source's labels and feature names to fit its rules, and a subclass could replace them.
        if not isinstance(self.source, RuleSource) or any(hasattr(self.source, a) for a in ("__dict__", "__slots__")):
            raise TypeError("a rule source comes from load_grammar or an index, or is written in Cython")
        if min(self.max_span or 0, self.rule_limit or 0) < 0:
            raise ValueError("max_span and rule_limit cannot be negative")

    @property
    def feature_names(self) -> Sequence[str]:
        return self.source.feature_names if self.renamed is None else self.renamed


def labels_of(tables: Sequence[RuleTable]) -> list[str]:
    return list(dict.fromkeys(label for table in tables for label in table.source.labels))


def check_goal(goal: str, labels: Sequence[str]) -> None:
    if goal not in labels:
        raise HieroError(f"No rule has the goal label [{goal}]. Choose one of: {', '.join(labels[:20])}.")


class WordPenalty(NamedTuple):
    name: str = "WordPenalty"
    value: float = -1 / math.log(10)  # for each target word
    count_markers: bool = False


class SearchMethod(ABC):
    """A search to use in place of cube pruning over the chart."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """The features that it adds."""

    @property
    @abstractmethod
    def reads(self) -> Sequence[str]:
        """As in `Feature`."""

    @abstractmethod
    def strategy(self, system: "System", weights: Mapping[str, float]) -> Strategy:
        """A working copy for one thread."""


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
        context: ContextFeature | None = None,
        method: SearchMethod | None = None,
    ) -> None:
        if any(len(table.feature_names) != len(table.source.feature_names) for table in tables):
            raise ValueError("a table needs one name for each feature of its source")
        self.tables, self.features, self.word_penalty = tuple(tables), tuple(features), word_penalty
        self.goal_labels, self.arc_features = frozenset(goal_labels), tuple(arc_features)
        self.context, self.method = context, method
        self.unscored = {name for feature in features for name in feature.reads}.union(method.reads if method else ())
        self.labels = Vocabulary(labels_of(tables))
        names = [name for table in tables for name in table.feature_names if name not in self.unscored]
        names += [*(feature.name for feature in features), word_penalty.name, *arc_features]
        names += context.names if context else ()
        names += method.names if method else ()
        self.feature_names = list(dict.fromkeys(names))
        self.columns = {name: column for column, name in enumerate(self.feature_names)}
        vocabularies = [table.source.target_words for table in tables if table.source.target_words is not None]
        for feature in features:
            feature.expect(vocabularies)
        if context:
            context.expect(vocabularies)

    def with_feature(self, feature: Feature) -> Self:
        """With one more stateful feature. It is asked first, and its column is the last."""
        system = copy.copy(self)
        system.features, system.feature_names = (feature, *self.features), [*self.feature_names, feature.name]
        system.columns = {**self.columns, feature.name: len(self.columns)}
        return system


def pass_through_table(rules: RuleSource, mode: PassThrough) -> RuleTable:
    return RuleTable(rules, fallback=mode != "all", last_resort=mode == "needed")


def standard_system(
    grammars: Sequence[RuleSource | RuleTable],
    language_models: Sequence[LanguageModel | Feature] = (),
    *,
    max_span: int | None = DEFAULT_MAX_SPAN,
    rule_limit: int | None = None,
    pass_through: PassThrough = "unknown",
    goal: str | None = None,
    arc_features: Sequence[str] = (),
    context: ContextFeature | None = None,
    method: SearchMethod | None = None,
) -> System:
    """Grammars with glue and pass-through rules. Glue joins pieces of any label; a `goal` label turns it off."""
    tables = [
        entry if isinstance(entry, RuleTable) else RuleTable(entry, max_span, rule_limit, in_context=True)
        for entry in grammars
    ]
    if pass_through not in get_args(PassThrough):
        raise ValueError(f"pass_through must be one of {get_args(PassThrough)}")
    if pass_through != "none":
        tables.append(pass_through_table(PassThroughRules({"X": 1}, "PassThrough"), pass_through))
    labels = labels_of(tables)
    if goal is not None:
        check_goal(goal, labels)
    first_labels, next_labels = (labels, labels) if goal is None else ([goal], [])
    tables.append(RuleTable(GlueRules(first_labels, next_labels, "Glue", count_first=False)))
    features = [
        model if isinstance(model, Feature) else NgramFeature(model, f"LanguageModel{number if number > 1 else ''}")
        for number, model in enumerate(language_models, 1)
    ]
    return System(tables, features, WordPenalty(), arc_features=arc_features, context=context, method=method)
