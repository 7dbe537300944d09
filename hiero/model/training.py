"""The training pipeline, from raw parallel text to a tuned model: which stages run, and on what."""

from collections.abc import Sequence

from align import check_model
from hiero.core.errors import HieroError
from hiero.core.scheduling import open_workers
from hiero.core.sizes import memory_limit
from hiero.lm import MAX_ORDER
from hiero.model.folder import REPORT, is_model
from hiero.model.inputs import Corpus, TextSource
from hiero.model.publishing import name_taken, publish, stages_of, work_folder
from hiero.model.quality import Quality
from hiero.model.reordering import Reordering
from hiero.model.report import Report, StageProgress, no_progress
from hiero.model.stages.aligning import align, parts_to_align, project_links, read_given_links, read_gold
from hiero.model.stages.assembling import assemble, starting_settings
from hiero.model.stages.context import class_model, network
from hiero.model.stages.holding_out import hold_out, load_split, read_dev
from hiero.model.stages.indexing import index
from hiero.model.stages.language_model import given_language_model, language_model, read_language_model
from hiero.model.stages.reading import read_bitext, read_monolingual
from hiero.model.stages.remembering import remember
from hiero.model.stages.rule_models import side_tables
from hiero.model.stages.tokenising import load_corpus, tokenise
from hiero.model.stages.tuning import tune_weights
from hiero.model.work import Stage, Work
from hiero.text.files import StrPath
from hiero.text.languages import language_code
from hiero.text.options import TextOptions
from hiero.tune.options import TuningOptions


def train(
    source: str,
    target: str,
    corpus: Corpus,
    output: StrPath,
    *,
    dev: Corpus | None = None,
    references: Sequence[TextSource] = (),
    monolingual: StrPath | Sequence[TextSource] = (),
    lm: StrPath | None = None,
    lm_order: int = 5,
    aligner: str = "default",
    gold: Sequence[StrPath] | None = None,
    links: Sequence[StrPath] | None = None,
    system: str = "hierarchical",
    distortion_limit: int | None = None,
    orientation: bool | None = None,
    quality: str | Quality = "default",
    text_options: TextOptions | None = None,
    tuning: TuningOptions | None = None,
    encoding: str = "utf-8",
    force: bool = False,
    seed: int = 0,
    threads: int | None = None,
    memory: str | int | None = None,
    scheduler: str | None = None,
    progress: StageProgress = no_progress,
) -> Report:
    """Train a model from the language `source` into `target`, and write it to the folder `output`.

    `corpus` and `dev` each list TMX, XLIFF, TSV, CSV or xlsx files, and line-aligned texts (paths or lists of lines)
    two by two. Without `dev`, part of the corpus is held out while tuning.
    The other arguments are the options of `hiero train`; see docs/training.md.
    """
    languages = language_code(source), language_code(target)
    _check_number("seed", seed, 0, 2**31 - 1)
    _check_number("threads", 1 if threads is None else threads, 1, 1024)
    _check_number("The language model's order", lm_order, 1, MAX_ORDER)
    check_model(aligner, has_gold=gold is not None)
    reordering = Reordering(system, distortion_limit, orientation)
    methods = Quality.named(quality) if isinstance(quality, str) else quality
    if references and dev is None:
        raise HieroError("Further references belong to a dev set. Give that too, with --dev.")
    if lm and monolingual:
        raise HieroError("A given language model cannot take in monolingual text. Give just one of the two.")
    if links and (gold or aligner != "default"):
        raise HieroError("Ready-made links need no aligner. Give just one of the two.")
    limit = memory_limit(memory)

    with work_folder(output) as folder, open_workers(scheduler, threads, folder) as workers:
        refusal = name_taken(output) if is_model(output) and not force else None
        work = Work(folder, workers, limit, progress, refusal)
        text = work.read(read_bitext, corpus, "corpus", languages, encoding)
        dev_text = None if dev is None else work.read(read_dev, dev, references, languages, encoding)
        extra_text = work.read(read_monolingual, monolingual, languages[1], encoding) if monolingual else None
        gold_links = None if gold is None else work.read(read_gold, gold, encoding)
        given_links = None if links is None else work.read(read_given_links, links, work.result(text), encoding)
        given_model = None if lm is None else work.read(read_language_model, lm, encoding)

        options = text_options or TextOptions()
        tokens = Stage("Tokenising", tokenise, text, languages=languages, options=options)
        if given_links:
            word_links = Stage("Aligning", project_links, tokens, given_links)
        else:
            aligning = {"aligner": aligner, "parts": parts_to_align(work.result(tokens), aligner, limit)}
            word_links = Stage("Aligning", align, tokens, gold_links, **aligning, seed=seed if gold else 0)

        methods = methods.for_corpus(len(load_corpus(work.result(tokens))))

        def parts(held_out: Stage | None) -> list[Stage]:
            """The stages whose files make a model. With `held_out`, they leave out the dev set."""
            if given_model:
                ngrams = Stage("Language model", given_language_model, tokens, given_model, held_out)
            else:
                ngrams = Stage("Language model", language_model, tokens, extra_text, held_out, order=lm_order)
            return [
                tokens,
                ngrams,
                Stage("Indexing", index, tokens, word_links, held_out, limits=reordering.limits),
                *side_tables(tokens, word_links, held_out, reordering, methods),
                Stage("Saving", starting_settings, tokens, reordering=reordering, quality=methods),
            ]

        dev_split = Stage("Choosing the dev set", hold_out, text, tokens, dev_text, extra_text, seed=seed)
        split = load_split(work.result(dev_split))
        hidden = dev_split if split.pairs and (split.hidden_pairs.any() or split.hidden_monolingual.any()) else None

        # These cost much and gain little from the last few pairs, so the model keeps the ones that tuning saw.
        context = [Stage("Word classes", class_model, tokens, extra_text, hidden)] if methods.class_model else []
        if methods.network:
            passes, words = methods.network_passes, methods.network_words
            context.append(Stage("Network", network, tokens, word_links, hidden, passes=passes, words=words, seed=seed))

        final = [*parts(None), *context, Stage("Indexing", remember, text, tokens)]
        if split.pairs:
            unseen, how = [*parts(hidden), *context], tuning or TuningOptions()
            final.append(
                Stage("Tuning", tune_weights, unseen, dev_split, options=how, size=methods.dev_bytes, seed=seed)
            )
        results, names = [work.result(stage) for stage in final], [stage.name for stage in final]
        if refusal is None:
            model = assemble(results, work.temporary())
            (model / REPORT).write_text(f"{work.report}\n", "utf-8")
            publish(model, names, output, force)
        elif names != stages_of(output):  # if it is the very model that this run makes, there is nothing to do
            raise refusal
        work.discard_unused()
    return work.report


def _check_number(name: str, number: object, least: int, most: int) -> None:
    if not isinstance(number, int) or not least <= number <= most:
        raise HieroError(f"{name} must be a whole number from {least} to {most}, not {number!r}.")
