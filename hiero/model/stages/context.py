"""The two models that see further than rules and n-grams do: the network, and the language model of word classes."""

from pathlib import Path

import numpy as np

from hiero.core.blas import one_blas_thread
from hiero.model.class_model import ClassModel
from hiero.model.folder import NETWORK
from hiero.model.stages.holding_out import load_aligned
from hiero.model.stages.language_model import load_target_text, within_limit
from hiero.model.work import Job
from hiero.neural.training import Trainer


def network(
    job: Job, tokens: Path, links: Path, held_out: Path | None, *, passes: float, words: int, seed: int
) -> None:
    """It reads the corpus `passes` times, or fewer, so as to read no more than `words` source words."""
    corpus, word_links = load_aligned(tokens, links, held_out)
    share = words / max(len(corpus.source.values), 1)
    if share < 1:
        chosen = np.random.default_rng(seed).random(len(corpus)) < share
        corpus, word_links, share = corpus.select(chosen), word_links.select(chosen), 1
    trainer = Trainer(corpus, word_links, seed)
    with one_blas_thread():
        trainer.run(np.arange(len(corpus)), min(passes, share), job.progress)
    trainer.network.save(job.model / NETWORK)


def class_model(job: Job, tokens: Path, monolingual: Path | None, held_out: Path | None) -> None:
    text, words = load_target_text(tokens, monolingual, held_out)
    ClassModel.train(within_limit(job, text), words).save(job.model)
