"""The training pipeline: raw parallel text to a tuned model."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import numpy as np

from align import align_corpus, check_model
from hiero.core.errors import HieroError, InputError
from hiero.core.progress import Progress, silent
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus, check_same_length
from hiero.corpus.prepare import prepare_corpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import DEFAULT_WEIGHTS, CorpusIndex
from hiero.lm import MAX_ORDER, LanguageModel
from hiero.model import dev_set
from hiero.model.folder import INDEX, LANGUAGE_MODEL, REPORT, TEXT, Settings, new_model
from hiero.model.given_links import GoldLinks, LinkedText
from hiero.model.inputs import Bitext, Text, TextSource
from hiero.model.language_models import EstimatedModel, GivenModel
from hiero.model.report import Report, StageProgress, no_progress
from hiero.model.system import Parts, make_decoder
from hiero.text.files import StrPath
from hiero.text.languages import language_code
from hiero.text.options import TextOptions
from hiero.tune.tuner import best_round, tune

STARTING_WEIGHTS = {**DEFAULT_WEIGHTS, "LanguageModel": 1.0, "WordPenalty": -2.0, "Glue": 0.0, "PassThrough": -4.0}
_TOY_CORPUS_PAIRS = 50
_TUNING_CACHE_BYTES = 4 << 30  # enough to extract the dev set's rules only once


def train(
    source: str,
    target: str,
    corpus: Sequence[TextSource],
    output: StrPath,
    *,
    dev: Sequence[TextSource] | None = None,
    monolingual: StrPath | Sequence[TextSource] = (),
    lm: StrPath | None = None,
    lm_order: int = 5,
    aligner: str = "default",
    gold: Sequence[StrPath] | None = None,
    links: Sequence[StrPath] | None = None,
    text_options: TextOptions | None = None,
    encoding: str = "utf-8",
    force: bool = False,
    seed: int = 0,
    threads: int | None = None,
    progress: StageProgress = no_progress,
) -> Report:
    """Train a model from the language `source` into `target`, and write it to the folder `output`.

    `corpus` and `dev` are pairs of line-aligned texts, each a path or a list of lines. Without `dev`, part of the
    corpus is held out while tuning. The other arguments are the options of `hiero train`; see docs/training.md.
    """
    languages = language_code(source), language_code(target)
    _check_number("seed", seed, 0, 2**31 - 1)
    _check_number("threads", 1 if threads is None else threads, 1, 1024)
    _check_number("The language model's order", lm_order, 1, MAX_ORDER)
    check_model(aligner, has_gold=gold is not None)
    if lm and monolingual:
        raise HieroError("A given language model cannot take in monolingual text. Give just one of the two.")
    if links and (gold or aligner != "default"):
        raise HieroError("Ready-made links need no aligner. Give just one of the two.")

    with new_model(output, force) as folder:
        run = _Run(seed, threads, progress)
        with run.stage("Reading"):
            bitext = Bitext.read(corpus, "corpus", languages, encoding)
            dev_text = None if dev is None else Bitext.read(dev, "dev set", languages, encoding)
            extra_lines = _read_monolingual(monolingual, languages[1], encoding)
            gold_links = None if gold is None else GoldLinks.read(gold, encoding)
            given_links = None if links is None else LinkedText.read(links, encoding)
            if given_links:
                check_same_length(
                    (bitext.source.name, len(bitext.source.lines)), (given_links.path, len(given_links.links))
                )
            given_model = None if lm is None else GivenModel(lm, encoding)
        run.prepare(bitext, languages, text_options)
        with run.stage("Language model"):
            language_models = (
                given_model.fitted(run.prepared) if given_model else EstimatedModel(run.prepared, extra_lines, lm_order)
            )
        run.align(aligner, gold_links, given_links)
        if dev_text is None:
            candidates = bitext.pairs(dev_set.held_out_lines(np.unique(run.prepared.lines), seed))
        else:
            candidates = dev_text.pairs(range(len(dev_text.source.lines)))
        split = dev_set.split(candidates, bitext, extra_lines, seed)
        del bitext, extra_lines, given_links
        run.build(language_models, split, folder)
    return run.report


def _check_number(name: str, number: object, least: int, most: int) -> None:
    if not isinstance(number, int) or not least <= number <= most:
        raise HieroError(f"{name} must be a whole number from {least} to {most}, not {number!r}.")


def _read_monolingual(sources: StrPath | Sequence[TextSource], language: str, encoding: str) -> list[str]:
    lines = []
    for source in [sources] if isinstance(sources, str | os.PathLike) else sources:
        text = Text.read(source, "the monolingual text", encoding)
        text.check_language(language)
        lines += text.lines
    return lines


class _Run:
    """The stages, in the order of their methods, and what each leaves for the next."""

    def __init__(self, seed: int, threads: int | None, progress: StageProgress) -> None:
        self.seed, self.threads, self.progress, self.report = seed, threads, progress, Report()

    def stage(self, name: str, detail: str = "") -> AbstractContextManager[Progress]:
        return self.report.timed(name, self.progress(name + detail))

    def prepare(self, bitext: Bitext, languages: tuple[str, str], options: TextOptions | None) -> None:
        with self.stage("Tokenising") as bar:
            self.prepared = prepared = prepare_corpus(
                bitext.source.lines,
                bitext.target.lines,
                *languages,
                options,
                threads=self.threads,
                progress=bar,
                aligner=lambda corpus: self._learn_links(corpus, "joint", None, silent),
            )
        if not len(prepared.corpus):
            reasons = "; ".join(f"{reason}: {lines:,}" for reason, lines in prepared.left_out.items() if lines)
            remedy = "Put one sentence on each line, and its translation on the same line of the other file"
            raise InputError(bitext.source.name, None, f"no pair is fit for training ({reasons})", remedy)
        self.report.lines = len(bitext.source.lines)
        self.report.left_out, self.report.notes = dict(prepared.left_out), dict(prepared.notes)

    def align(self, aligner: str, gold: GoldLinks | None, given: LinkedText | None) -> None:
        if aligner == "default" and not gold and len(self.prepared.corpus) < _TOY_CORPUS_PAIRS:
            aligner = "hmm"  # the default distrusts words that it sees only once, and here that is most of them
        with self.stage("Aligning") as bar:
            links = (
                given.projected(self.prepared) if given else self._learn_links(self.prepared.corpus, aligner, gold, bar)
            )
            self.links = self.prepared.mend_links(links)

    def _learn_links(self, corpus: ParallelCorpus, aligner: str, gold: GoldLinks | None, bar: Progress) -> Ragged:
        source_words, target_words = Vocabulary(corpus.source_words), Vocabulary(corpus.target_words)
        examples = gold.coded(source_words, target_words) if gold else None
        return align_corpus(
            corpus.source,
            corpus.target,
            source_words=list(source_words),
            target_words=list(target_words),
            model=aligner,
            gold=examples,
            threads=self.threads,
            seed=self.seed,
            progress=bar,
            notes=self.report.notes,
        )

    def build(self, language_models: EstimatedModel | GivenModel, split: dev_set.Split, folder: Path) -> None:
        """Make, tune and save the tables. If the dev set is in them, tune on a pair of tables without it."""
        corpus, hidden = self.prepared.corpus, split.hidden_pairs[self.prepared.lines]
        settings = Settings(STARTING_WEIGHTS | self.prepared.text.default_weights)
        tunable = len(split.pairs) >= dev_set.FEWEST_SENTENCES and not hidden.all()
        apart = hidden.any() or split.hidden_monolingual.any()
        if tunable and apart:
            with self.stage("Language model", " without the dev set") as bar:
                language_model = language_models.without(hidden, split.hidden_monolingual, bar)
            index = self._index(corpus.select(~hidden), self.links.select(~hidden))
            settings = self._tune(index, language_model, split.pairs, settings)
            del index, language_model

        with self.stage("Language model") as bar:
            language_model = language_models.whole(bar)
            language_model.save(folder / LANGUAGE_MODEL)
        index = self._index(corpus, self.links)
        if tunable and not apart:
            settings = self._tune(index, language_model, split.pairs, settings)
        with self.stage("Saving"):
            index.save(folder / INDEX)
            self.prepared.text.save(folder / TEXT)
            settings.save(folder)
        (folder / REPORT).write_text(f"{self.report}\n", "utf-8")

    def _index(self, corpus: ParallelCorpus, links: Ragged) -> CorpusIndex:
        with self.stage("Indexing"):
            return CorpusIndex.build(corpus, links, anchored=self.prepared.text.anchored_words, threads=self.threads)

    def _tune(
        self, index: CorpusIndex, language_model: LanguageModel, pairs: list[dev_set.Pair], settings: Settings
    ) -> Settings:
        with self.stage("Tuning") as bar:
            decoder = make_decoder(
                Parts(self.prepared.text, index, language_model), settings, cache_bytes=_TUNING_CACHE_BYTES
            )
            examples = dev_set.DevSet(pairs, self.prepared.text)
            rounds = tune(
                lambda weights: examples.decode(decoder.with_weights(weights), self.threads, bar),
                decoder.weights,
                positive=["LanguageModel"],
                length=["WordPenalty"],
                seed=self.seed,
                threads=self.threads,
            )
        best = best_round(rounds)
        self.report.dev_sentences, self.report.rounds = len(examples), [tried.bleu for tried in rounds]
        self.report.dev_bleu, self.report.dev_length_ratio = best.bleu, best.length_ratio
        return replace(settings, weights=best.weights)
