"""The one way in which a model's parts become a decoder, for tuning and for translating."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from hiero.corpus.pipeline import TextPipeline
from hiero.decode import Decoder, RuleTable
from hiero.decode.sparse_rules import PREFIXES, SparseRules
from hiero.grammar import DEFAULT_WEIGHTS, CorpusIndex, load_grammar
from hiero.grammar.count_model import CountModel
from hiero.grammar.features import FORCED_WEIGHTS, SENSE_WEIGHTS
from hiero.grammar.packed import PackedGrammar
from hiero.grammar.senses import Senses
from hiero.grammar.source import RuleSource
from hiero.lm import LanguageModel
from hiero.model.class_model import CLASSES, ClassModel
from hiero.model.controls import control_weights, correction_rules, with_terms
from hiero.model.folder import COUNT_MODEL, GRAMMAR, INDEX, LANGUAGE_MODEL, NETWORK, SENSES, TEXT, Settings
from hiero.neural.feature import NetworkFeature
from hiero.neural.network import Network


@dataclass(frozen=True, eq=False)
class Parts:
    """What training learns before it tunes."""

    text: TextPipeline
    index: CorpusIndex | None  # an export has a grammar instead
    language_model: LanguageModel
    class_model: ClassModel | None = None
    network: NetworkFeature | None = None
    count_model: CountModel | None = None
    senses: Senses | None = None
    grammar: PackedGrammar | None = field(default=None, kw_only=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        is_export = (folder / GRAMMAR).exists() and not (folder / INDEX).exists()
        return cls(
            TextPipeline.load(folder / TEXT),
            None if is_export else CorpusIndex.load(folder / INDEX),
            LanguageModel.load(folder / LANGUAGE_MODEL),
            ClassModel.load(folder) if (folder / CLASSES).exists() else None,
            NetworkFeature(Network.load(folder / NETWORK)) if (folder / NETWORK).exists() else None,
            CountModel.load(folder / COUNT_MODEL) if (folder / COUNT_MODEL).exists() else None,
            Senses.load(folder / SENSES) if (folder / SENSES).exists() else None,
            grammar=load_grammar(folder / GRAMMAR) if is_export else None,
        )


def corpus_rules(parts: Parts, settings: Settings, cache_bytes: int = 1 << 29) -> RuleSource:
    """The rules that training gave."""
    if parts.index is None:
        assert parts.grammar is not None
        return parts.grammar
    forced = FORCED_WEIGHTS if parts.count_model is not None and not parts.count_model.prunes else {}
    return parts.index.rule_source(
        sample_size=settings.sample_size,
        features=settings.reordering.rule_features(
            [*DEFAULT_WEIGHTS, *forced, *(SENSE_WEIGHTS if parts.senses else {})]
        ),
        cache_bytes=cache_bytes,
        count_model=parts.count_model,
        senses=parts.senses,
    )


def make_decoder(
    parts: Parts,
    settings: Settings,
    *,
    corrections: CorpusIndex | None = None,
    terms: bool = False,
    cache_bytes: int = 1 << 29,
) -> Decoder:
    """`corrections` give rules beside the corpus. With `terms`, an input may have the arcs of glossary terms."""
    corpus = RuleTable(corpus_rules(parts, settings, cache_bytes), settings.max_span, in_context=True)
    tables = [corpus] if corrections is None else [corpus, correction_rules(corrections, corpus)]
    if sparse := [name for name in settings.weights if name.startswith(PREFIXES)]:
        tables = [replace(t, source=SparseRules(t.source, sparse), renamed=[*t.feature_names, *sparse]) for t in tables]
    return Decoder(
        with_terms(tables) if terms else tables,
        [parts.language_model, *([parts.class_model] if parts.class_model else []), *settings.reordering.features()],
        control_weights(settings.weights) | settings.weights,
        pop_limit=settings.pop_limit,
        max_span=settings.max_span,
        arc_features=list(parts.text.default_weights),
        context=parts.network,
        method=settings.reordering.method(),
    )
