"""One way to look at the rules of a grammar file or of a model.

for found in open_rules("model").lookup("[X] 的 外壳"):
    print(found.rule.target, found.score, [pair.origin for pair in found.pairs])
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hiero.core.progress import Progress, silent
from hiero.corpus.vocabulary import Vocabulary, split_tokens
from hiero.grammar.examples import Example, rule_examples
from hiero.grammar.files import load_grammar
from hiero.grammar.gathering import all_rules, fitting_rules
from hiero.grammar.lookup import sentence_rules, side_rules, spell_rules
from hiero.grammar.packed import PackedGrammar
from hiero.grammar.reports import Rules
from hiero.grammar.source import RuleSource
from hiero.grammar.symbols import Gap, RuleView, Side, Symbols, parse_side
from hiero.memory.store import StoredPair
from hiero.text.files import StrPath

if TYPE_CHECKING:
    from hiero.model.translator import Translator

_ANY_SPAN = 1 << 30


class Found(NamedTuple):
    rule: RuleView
    score: float | None  # of the rule's own features, if there are weights
    pairs: list[StoredPair]  # that it comes from


def _ranked(source: RuleSource, side: Side, within: bool, weights: Mapping[str, float], limit: int) -> list[Found]:
    """Longer source sides come first, each with its best `limit` rules."""
    words = [symbol for symbol in side if not isinstance(symbol, Gap)]
    groups: dict[Side, list[Found]] = {}
    for rule in spell_rules(*(sentence_rules(source, words) if within else side_rules(source, side))):
        score = sum(weights.get(name, 0) * value for name, value in rule.features.items()) if weights else None
        groups.setdefault(rule.source, []).append(Found(rule, score, []))
    sides = sorted(groups, key=lambda side: (-sum(isinstance(symbol, str) for symbol in side), len(side)))
    return [found for side in sides for found in sorted(groups[side], key=lambda found: -(found.score or 0))[:limit]]


class GrammarRules:
    """Its input is tokenised text."""

    def __init__(self, grammar: PackedGrammar) -> None:
        self.grammar, self.feature_names, self.weights = grammar, grammar.feature_names, dict[str, float]()

    def side(self, query: str) -> Side:
        return parse_side(query, split_tokens)

    def lookup(self, query: str, *, within: bool = False, limit: int = 10, examples: int = 0) -> list[Found]:
        """The rules whose source side is `query` or, `within`, fits a part of it. A grammar has no examples."""
        return _ranked(self.grammar, self.side(query), within, self.weights, limit)

    def streams(
        self, lines: Iterable[str] | None = None, threads: int | None = None, progress: Progress = silent
    ) -> Rules:
        """All rules, or those that fit one of these lines, ready for `write_packed` or `write_text`."""
        if lines is None:
            return self.grammar.streams(), self.grammar.symbols
        return fitting_rules(self.grammar, map(split_tokens, lines), _ANY_SPAN)


class ModelRules:
    """Its input is raw text. The methods are those of `GrammarRules`."""

    def __init__(self, model: "Translator | StrPath") -> None:
        from hiero.model.system import corpus_rules
        from hiero.model.translator import Translator

        self.translator = model if isinstance(model, Translator) else Translator(model)
        self.weights = self.translator.settings.weights
        self._trained = corpus_rules(self.translator.parts, self.translator.settings)
        self.feature_names = list(self._trained.feature_names)

    def _words(self, text: str) -> list[str]:
        return self.translator.text.read(text, whole=True).words

    def side(self, query: str) -> Side:
        """Words that the model knows, such as $NUMBER, stay as they are. Other text is tokenised."""
        known = self.translator.text.sightings
        return parse_side(query, lambda text: text.split() if all(map(known, text.split())) else self._words(text))

    def lookup(self, query: str, *, within: bool = False, limit: int = 10, examples: int = 3) -> list[Found]:
        side, rules, corpora = self.side(query), [], self.translator.corpora
        if not corpora:  # an export
            return _ranked(self._trained, side, within, self.weights, limit)
        added = (corpus.rules.rule_source(sample_size=None, features=self.feature_names) for corpus in corpora[1:])
        for corpus, source in reversed(list(zip(corpora, [self._trained, *added], strict=True))):  # corrections first
            by_source: dict[Side, dict[Side, list[Example]]] = {}
            for found in _ranked(source, side, within, self.weights, limit):
                if examples and found.rule.source not in by_source:
                    by_source[found.rule.source] = rule_examples(corpus.rules, found.rule.source, examples)
                rows = [example.row for example in by_source.get(found.rule.source, {}).get(found.rule.target, ())]
                rules.append(found._replace(pairs=list(dict.fromkeys(map(corpus.pair, rows)))))
        return rules

    def streams(
        self, lines: Iterable[str] | None = None, threads: int | None = None, progress: Progress = silent
    ) -> Rules:
        """Those of the training corpus, with the features that the model's weights are for."""
        source, index = self._trained, self.translator.index
        if lines is not None:
            return fitting_rules(source, map(self._words, lines), self.translator.settings.max_span)
        if isinstance(source, PackedGrammar):
            return source.streams(), source.symbols
        assert index is not None
        symbols = Symbols(index.source_words, index.target_words, source.labels, Vocabulary(source.feature_names))
        return all_rules(index, source, threads, progress), symbols


def open_rules(
    path: StrPath, dialect: str = "cdec", encoding: str = "utf-8", *, keep_entities: bool = False
) -> GrammarRules | ModelRules:
    """A folder is a model. The other arguments are for a text grammar."""
    if Path(path).is_dir():
        return ModelRules(path)
    return GrammarRules(load_grammar(path, dialect, encoding, keep_entities=keep_entities))
