"""`hiero train`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.forced import CountWeight, ForcedModel, ForcedNbest, Singletons, forced_settings
from hiero.cli.options import (
    Dictionary,
    Encoding,
    MemoryLimit,
    Objective,
    References,
    Rounds,
    Scheduler,
    Seed,
    Threads,
    Tuner,
)
from hiero.cli.progress import stage_progress
from hiero.model.quality import FEWEST_PAIRS, Quality
from hiero.tune.options import TuningOptions

SEVERAL_VALUES = ("--corpus", "--dev")
_IF_LARGE = f"from {FEWEST_PAIRS:,} pairs"
_FILES, _LINKED = "FILE...", "SOURCE TARGET LINKS"


def command(
    source: Annotated[str, typer.Option("-s", "--source", metavar="LANG", help="The source language, such as zh.")],
    target: Annotated[str, typer.Option("-t", "--target", metavar="LANG", help="The target language, such as en.")],
    corpus: Annotated[
        list[str],
        typer.Option(metavar=_FILES, help="TMX, XLIFF, TSV, CSV or xlsx files, or line-aligned texts: SOURCE TARGET."),
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The folder to write.")],
    dev: Annotated[
        list[str] | None, typer.Option(metavar=_FILES, show_default="part of the corpus", help="Text to tune on.")
    ] = None,
    references: References = None,
    tuner: Tuner = TuningOptions.tuner,
    objective: Objective = TuningOptions.objective,
    rounds: Rounds = TuningOptions.rounds,
    monolingual: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="More raw target text for the language model. Repeatable.")
    ] = None,
    lm: Annotated[str | None, typer.Option(metavar="FILE", help="Use this ARPA or packed language model.")] = None,
    lm_order: Annotated[int, typer.Option(help="The order of the language model that is built.")] = 5,
    aligner: Annotated[
        str, typer.Option(metavar="MODEL", show_default="itg, or hp-ditg with --gold", help="Any model of hiero align.")
    ] = "default",
    gold: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar=_LINKED, help="Tokenised pairs with checked links, for the aligner to learn from."),
    ] = None,
    links: Annotated[
        tuple[str, str, str] | None,
        typer.Option(metavar=_LINKED, help="The corpus as you tokenised it, and its links, in place of aligning."),
    ] = None,
    system: Annotated[str, typer.Option(metavar="KIND", help="hierarchical, or phrase.")] = "hierarchical",
    distortion_limit: Annotated[
        int | None, typer.Option(show_default="6", help="The words that a phrase-based system may jump over.")
    ] = None,
    orientation: Annotated[
        bool | None, typer.Option(show_default="for phrases", help="Score how each rule stands to its neighbours.")
    ] = None,
    quality: Annotated[str, typer.Option(metavar="PRESET", help="default, or best: better and slower.")] = "default",
    network: Annotated[
        bool | None,
        typer.Option(show_default=_IF_LARGE, help="Score rules by a network that reads the whole sentence."),
    ] = None,
    class_model: Annotated[
        bool | None, typer.Option(show_default=_IF_LARGE, help="Add a language model of word classes.")
    ] = None,
    forced_alignment: ForcedModel = None,
    singletons: Singletons = None,
    forced_nbest: ForcedNbest = None,
    count_weight: CountWeight = None,
    sense_similarity: Annotated[
        bool | None, typer.Option(show_default="no", help="Score how alike the contexts of a rule's sides are.")
    ] = None,
    sparse: Annotated[
        bool | None, typer.Option(show_default=_IF_LARGE, help="Weigh dropped words, added words and rule shapes.")
    ] = None,
    unk: Annotated[bool, typer.Option(help="Learn to find unknown Chinese words.")] = True,
    dictionary: Dictionary = None,
    entities: Annotated[bool, typer.Option(help="Carry numbers, dates, signs and code over as placeholders.")] = True,
    clauses: Annotated[bool, typer.Option(help="Cut long sentences into clauses.")] = True,
    claim_frames: Annotated[bool, typer.Option(help="Translate the frame of a patent claim by rule.")] = True,
    alternatives: Annotated[bool, typer.Option(help="Cut unknown words finer, and romanise what remains.")] = True,
    force: Annotated[bool, typer.Option("--force", help="Replace the model that is at MODEL.")] = False,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = None,
    memory: MemoryLimit = None,
    scheduler: Scheduler = None,
) -> None:
    """Train and tune a model on raw parallel text."""
    from hiero.model.publishing import work_folder_of
    from hiero.model.training import train
    from hiero.text.options import TextOptions
    from hiero.text.standalone import read_terms

    report = train(
        source,
        target,
        corpus,
        output,
        dev=dev or None,
        references=references or (),
        tuning=TuningOptions(tuner, objective, rounds),
        monolingual=monolingual or (),
        lm=lm,
        lm_order=lm_order,
        aligner=aligner,
        gold=gold,
        links=links,
        system=system,
        distortion_limit=distortion_limit,
        orientation=orientation,
        quality=Quality.named(
            quality,
            network=network,
            class_model=class_model,
            sparse=sparse,
            forced_alignment=forced_settings(forced_alignment, singletons, forced_nbest, count_weight),
            sense_similarity=sense_similarity,
        ),
        text_options=TextOptions(
            entities=entities,
            clauses=clauses,
            claim_frames=claim_frames,
            unknown_words=unk,
            terms=read_terms(dictionary, encoding) if dictionary else (),
            alternatives=alternatives,
        ),
        encoding=encoding,
        force=force,
        seed=seed,
        threads=threads,
        memory=memory,
        scheduler=scheduler,
        progress=stage_progress,
    )
    work = f"Finished stages are kept for later runs in {work_folder_of(output)}, which you may delete."
    print(f"\n{report}\n{work}\nThe model is in {output}. Try: hiero translate {output}", file=sys.stderr)
