"""The one way in which a model's parts become a decoder, for tuning and for translating."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hiero.corpus.pipeline import TextPipeline
from hiero.decode import Decoder, RuleTable
from hiero.grammar import CorpusIndex
from hiero.lm import LanguageModel
from hiero.model.folder import INDEX, LANGUAGE_MODEL, TEXT, Settings


@dataclass(frozen=True, eq=False)
class Parts:
    """What training learns before it tunes."""

    text: TextPipeline
    index: CorpusIndex
    language_model: LanguageModel

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(
            TextPipeline.load(folder / TEXT),
            CorpusIndex.load(folder / INDEX),
            LanguageModel.load(folder / LANGUAGE_MODEL),
        )


def make_decoder(
    parts: Parts, settings: Settings, *, extra_tables: Sequence[RuleTable] = (), cache_bytes: int = 1 << 29
) -> Decoder:
    """`extra_tables` are asked for rules beside the corpus."""
    return Decoder(
        [parts.index.rule_source(sample_size=settings.sample_size, cache_bytes=cache_bytes), *extra_tables],
        [parts.language_model],
        settings.weights,
        pop_limit=settings.pop_limit,
        max_span=settings.max_span,
        arc_features=list(parts.text.default_weights),
    )
