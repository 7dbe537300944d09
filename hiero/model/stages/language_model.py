"""The model's language model, estimated or given, and the stand-in for it that has not seen the dev set."""

import os
from pathlib import Path

import numpy as np

from hiero.core.errors import InputError
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm import LanguageModel, estimate, load_language_model, pack
from hiero.model.folder import LANGUAGE_MODEL, share
from hiero.model.stages.holding_out import load_split
from hiero.model.stages.reading import load_monolingual
from hiero.model.stages.tokenising import load_tokens
from hiero.model.work import Job
from hiero.text.files import StrPath

_NAME = "name.txt"
_MOST_WORDS = 1_000_000_000  # the n-grams of many more would not fit the 31 bits that number them


def load_target_text(tokens: Path, monolingual: Path | None, held_out: Path | None) -> tuple[Ragged, Vocabulary]:
    """The target sentences that a part of the model may learn from. The corpus's words keep their ids."""
    prepared = load_tokens(tokens)
    words = Vocabulary(prepared.corpus.target_words)
    target, extra = prepared.corpus.target, prepared.text.encode_target(load_monolingual(monolingual), words)
    if held_out:
        split = load_split(held_out)
        target, extra = target.select(~split.hidden_pairs), extra.select(~split.hidden_monolingual)
    return Ragged.concatenate([target, extra.select(extra.lengths > 0)]) if len(extra) else target, words


def within_limit(job: Job, sentences: Ragged) -> Ragged:
    """All the sentences or, of a huge text, an even sample."""
    share = _MOST_WORDS / max(len(sentences.values), 1)
    if share >= 1:
        return sentences
    sample = sentences.select(np.random.default_rng(0).random(len(sentences)) < share)
    job.report.notes["sentences left out of the language models"] = len(sentences) - len(sample)
    return sample


def save_language_model(job: Job, sentences: Ragged, words: Vocabulary, order: int, path: Path) -> None:
    pack(estimate(within_limit(job, sentences), words, order, job.progress, job.workers)).save(path)


def language_model(job: Job, tokens: Path, monolingual: Path | None, held_out: Path | None, *, order: int) -> None:
    save_language_model(job, *load_target_text(tokens, monolingual, held_out), order, job.model / LANGUAGE_MODEL)


def read_language_model(job: Job, path: StrPath, encoding: str) -> None:
    load_language_model(path, encoding).save(job.folder / LANGUAGE_MODEL)
    (job.folder / _NAME).write_bytes(os.fsencode(path))


def given_language_model(job: Job, tokens: Path, given: Path, held_out: Path | None) -> None:
    """The given model, unless it predicts the hidden sentences nearly as well as one that was built on them."""
    corpus, chosen = load_tokens(tokens).corpus, given / LANGUAGE_MODEL
    model = LanguageModel.load(chosen)
    known = np.mean((model.words.ids_of(corpus.target_words) >= 0)[corpus.target.values])
    if known < 0.5:
        problem = f"this language model knows only {known:.0%} of the corpus's target words"
        remedy = "Build it from hiero tokenize's output in the target language"
        raise InputError(os.fsdecode((given / _NAME).read_bytes()), None, problem, remedy)
    if held_out:
        hidden = corpus.target.select(load_split(held_out).hidden_pairs)

        def score(path: Path) -> float:
            model = LanguageModel.load(path)
            ids = model.words.ids_of(corpus.target_words)[hidden.values]
            return float(model.score_sentences(Ragged(ids, hidden.offsets)).sum())

        aware, unaware = job.scratch / "aware.bin", job.scratch / "unaware.bin"
        for path, hiding in ((aware, None), (unaware, held_out)):
            save_language_model(job, *load_target_text(tokens, None, hiding), model.order, path)
        if score(chosen) > (2 * score(aware) + score(unaware)) / 3:
            chosen = unaware
    share(chosen, job.model / LANGUAGE_MODEL)
