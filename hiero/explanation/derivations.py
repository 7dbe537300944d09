"""A result's rules: what each adds to the score, and the training pairs that it came from."""

from collections.abc import Mapping, Sequence

from hiero.corpus.vocabulary import SENTENCE_START
from hiero.decode import Translation
from hiero.decode.builtin_rules import PassThroughRules
from hiero.decode.features import Feature
from hiero.decode.ngram_scorer import NgramScorer
from hiero.decode.steps import Node, outline
from hiero.explanation.findings import MOST_COUNTED, Derivation, Rule, RuleKind, contributions
from hiero.grammar.examples import rule_examples
from hiero.grammar.symbols import Gap
from hiero.memory.pairs import StoredPair
from hiero.memory.store import IndexedPairs
from hiero.model.controls import CORRECTION
from hiero.model.result import Result
from hiero.text.plans import Piece, term_words
from hiero.text.reader import ROMANISED


def _spelt_out(side: Sequence[str | int]) -> list[str | int]:
    """With each term as its words."""
    terms = (term_words(symbol) if isinstance(symbol, str) else None for symbol in side)
    return [word for symbol, term in zip(side, terms, strict=True) for word in (term.source if term else [symbol])]


def _writers(nodes: Sequence[Node]) -> list[int]:
    """The rule that wrote each word of the translation."""
    writers, pending = [], [(0, symbol) for symbol in reversed(nodes[0].target)]
    while pending:
        number, symbol = pending.pop()
        if isinstance(symbol, int):
            pending += [(symbol, below) for below in reversed(nodes[symbol].target)]
        else:
            writers.append(number)
    return writers


def _nodes(translation: Translation, language_models: Mapping[Feature, NgramScorer]) -> list[Node]:
    """A rule is charged for its words where they stand, not for the estimates that search made before it knew that.

    What no single rule accounts for, such as the end of the sentence, goes to the root.
    """
    nodes = outline(translation.tree)
    values, writers = [dict(node.features) for node in nodes], _writers(nodes)
    for feature, scorer in language_models.items():
        for own in values:
            own[feature.name] = 0
        for number, score in zip(writers, scorer.word_scores([SENTENCE_START, *translation.words])[1:], strict=True):
            values[number][feature.name] += feature.scale * score
    totals = translation.features.items()
    values[0] = {name: total - sum(own.get(name, 0) for own in values[1:]) for name, total in totals}
    return [node._replace(features=own) for node, own in zip(nodes, values, strict=True)]


def _as_written(node: Node, piece: Piece) -> Node:
    """With the source's own words in place of terms, and of an unknown word that the decoder was given romanised."""
    step = node.step
    if ROMANISED in step.features:
        for arc, (token, _) in zip(piece.arcs, piece.origins, strict=True):
            if arc[:3] == (step.start, step.end, *step.source):
                return node._replace(source=[piece.tokens[token].strip()])
    return node._replace(source=_spelt_out(node.source))


def _kind(node: Node, result: Result) -> RuleKind:
    if any(isinstance(symbol, str) and term_words(symbol) for symbol in node.step.source):
        return "term"
    if isinstance(result.decoder.system.tables[node.step.table].source, PassThroughRules):
        return "copied"
    return "corrected" if CORRECTION in node.features else "learnt"


def _pairs_behind(node: Node, corpora: Sequence[IndexedPairs], count: int) -> tuple[int, list[StoredPair]]:
    """How many pairs were found, and the `count` shortest, which show the rule most plainly."""
    if node.step.table >= len(corpora):
        return 0, []
    corpus = corpora[node.step.table]
    source, target = (
        tuple(Gap("X", symbol + 1) if isinstance(symbol, int) else symbol for symbol in _spelt_out(side))
        for side in (node.step.source, node.step.target)
    )
    examples = rule_examples(corpus.rules, source, max(count, MOST_COUNTED), only=target).get(target, [])
    pairs = dict.fromkeys(corpus.pair(example.row) for example in examples)
    return len(pairs), sorted(pairs, key=lambda pair: len(pair.source))[:count]


def derivations_of(result: Result, examples: int) -> list[Derivation]:
    """One for each clause, with up to `examples` training pairs for each rule."""
    derivations = []
    scorers = {feature: feature.scorer() for feature in result.decoder.system.features}
    language_models = {feature: scorer for feature, scorer in scorers.items() if isinstance(scorer, NgramScorer)}
    pieces = (piece for piece in result.sentence.all_pieces if piece.arcs)
    for piece, translation in zip(pieces, result.translations, strict=True):
        nodes = [_as_written(node, piece) for node in _nodes(translation, language_models)]
        features = [contributions(node.features, result.decoder.weights) for node in nodes]
        scores = [sum(part.score for part in parts) for parts in features]
        size = sum(map(abs, scores)) or 1
        rules = []
        for number, (node, parts, score) in enumerate(zip(nodes, features, scores, strict=True)):
            kind = _kind(node, result) if number else "joining"
            pairs = _pairs_behind(node, result.corpora, examples) if number else (0, [])
            rules.append(Rule(number, kind, node.source, node.target, parts, score, abs(score) / size, *pairs))
        derivations.append(Derivation(piece.text, nodes, rules))
    return derivations
