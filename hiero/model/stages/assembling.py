"""The settings that tuning starts from, and a model folder made of what other stages left for it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hiero.corpus.parallel import ParallelCorpus
from hiero.decode.sparse_rules import ADD, DROP, shape_names
from hiero.grammar import DEFAULT_WEIGHTS
from hiero.grammar.features import FORCED_WEIGHTS, SENSE_WEIGHTS
from hiero.model.class_model import CLASS_WEIGHTS
from hiero.model.folder import Settings, share_folder
from hiero.model.quality import Quality
from hiero.model.reordering import Reordering
from hiero.model.stages.tokenising import load_corpus, load_tokens
from hiero.model.work import MODEL, Job
from hiero.neural.feature import NETWORK_WEIGHTS

_SPARSE_WORDS = 20  # of each language: nearly all are function words or punctuation
STARTING_WEIGHTS = {**DEFAULT_WEIGHTS, "LanguageModel": 1.0, "WordPenalty": -2.0, "Glue": 0.0, "PassThrough": -4.0}


def sparse_names(corpus: ParallelCorpus, gaps: bool) -> list[str]:
    names = shape_names() if gaps else []
    for kind, text, words in ((DROP, corpus.source, corpus.source_words), (ADD, corpus.target, corpus.target_words)):
        commonest = np.argsort(-np.bincount(text.values), kind="stable")[:_SPARSE_WORDS]
        names += [kind + word for word in words.decode(commonest)]
    return names


def starting_settings(job: Job, tokens: Path, *, reordering: Reordering, quality: Quality) -> None:
    weights = reordering.starting_weights(STARTING_WEIGHTS) | load_tokens(tokens).text.default_weights
    weights |= (NETWORK_WEIGHTS if quality.network else {}) | (CLASS_WEIGHTS if quality.class_model else {})
    weights |= FORCED_WEIGHTS if quality.forced_alignment and not quality.forced_alignment.prunes else {}
    weights |= SENSE_WEIGHTS if quality.sense_similarity else {}
    if quality.sparse:
        weights |= dict.fromkeys(sparse_names(load_corpus(tokens), gaps=not reordering.by_phrases), 0.0)
    pop_limit = reordering.pop_limit * quality.search_effort
    Settings(weights, pop_limit, quality.max_span, quality.sample_size, reordering).save(job.model)


def assemble(parts: Sequence[Path], model: Path) -> Path:
    """A later part's file takes the place of an earlier one's."""
    for part in parts:
        if (part / MODEL).is_dir():
            share_folder(part / MODEL, model)
    return model
