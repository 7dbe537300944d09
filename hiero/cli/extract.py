"""hiero extract"""

import sys
from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from hiero.cli.forced import CountWeight, ForcedModel, ForcedNbest, Singletons, forced_settings, side_table_stage
from hiero.cli.grammar_options import Dialect, KeepEntities
from hiero.cli.options import Encoding, Output, Scheduler, TempDir, Threads
from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError
from hiero.core.sizes import parse_size
from hiero.text.files import refuse_overwriting

_ENTITIES = ("&amp;", "&quot;", "&apos;s", "&lt;", "&#91;")


class Preset(StrEnum):
    chiang = "chiang"
    moses = "moses"
    phrases = "phrases"


class Smoothing(StrEnum):
    none = "none"
    good_turing = "good-turing"


def _limit(text: str, default: object, *names: str) -> Any:
    return typer.Option(*names, help=text, show_default=str(default))


def command(
    source: Annotated[str, typer.Argument(help="Tokenised source text.")],
    target: Annotated[str, typer.Argument(help="Tokenised target text.")],
    links: Annotated[str, typer.Argument(help="Word links such as 0-0 1-2, source first.")],
    output: Output = None,
    dialect: Annotated[
        Dialect | None,
        typer.Option(case_sensitive=False, show_default="cdec; moses for phrases", help="The format of the text."),
    ] = None,
    packed: Annotated[bool, typer.Option("--packed", help="Write a packed grammar instead of text.")] = False,
    filter: Annotated[str | None, typer.Option(metavar="INPUT", help="Keep only rules that fit this text.")] = None,
    preset: Annotated[
        Preset | None,
        typer.Option(
            case_sensitive=False,
            show_default="chiang",
            help="The limits to start from. moses is --loose --min-gap 2. phrases is --loose --max-gaps 0 "
            "--max-span 7, and writes a phrase table.",
        ),
    ] = None,
    reordering_table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Extract phrases, and write their msd-bidirectional-fe table for Moses too."),
    ] = None,
    max_span: Annotated[int | None, _limit("Words on a side of an initial phrase pair.", 10)] = None,
    max_symbols: Annotated[int | None, _limit("Words and gaps on the source side of a rule.", 5)] = None,
    max_gaps: Annotated[int | None, _limit("Gaps in a rule.", 2)] = None,
    min_gap: Annotated[int | None, _limit("Source words under a gap.", 1)] = None,
    tight: Annotated[bool | None, _limit("No slack at all, or any amount.", "tight", "--tight/--loose")] = None,
    slack: Annotated[int | None, _limit("Words without links at each edge of an initial phrase pair.", 0)] = None,
    gap_slack: Annotated[int | None, _limit("The same, for the pair under a gap.", 0)] = None,
    shared_counts: Annotated[
        bool, typer.Option("--shared-counts/--whole-counts", help="Whether a phrase pair's rules share one count.")
    ] = True,
    min_count: Annotated[float, typer.Option(min=0, help="Leave out rules with a lower count.")] = 0,
    min_gapped_count: Annotated[float, typer.Option(min=0, help="The same, for rules with gaps.")] = 0,
    max_rules: Annotated[int | None, typer.Option(min=1, help="Keep a source side's most frequent rules.")] = None,
    smoothing: Annotated[Smoothing, typer.Option(case_sensitive=False, help="Of the counts.")] = Smoothing.none,
    features: Annotated[str | None, typer.Option(metavar="NAME,...", help="The features to write.")] = None,
    forced_alignment: ForcedModel = None,
    singletons: Singletons = None,
    forced_nbest: ForcedNbest = None,
    count_weight: CountWeight = None,
    sense_similarity: Annotated[
        bool, typer.Option("--sense-similarity", help="Add the feature Sense: how alike the sides' contexts are.")
    ] = False,
    anchor: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="A word that rules may only carry over. May be repeated.")
    ] = None,
    keep_entities: KeepEntities = False,
    memory: Annotated[str | None, typer.Option(metavar="SIZE", help="Such as 1G. The rest goes to disk.")] = None,
    temp_dir: TempDir = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Extract and score a grammar from tokenised, word-aligned text."""
    from hiero.corpus.links import read_links
    from hiero.corpus.parallel import ParallelCorpus, read_tokenised
    from hiero.forced.alignment import force_align
    from hiero.grammar.extraction import Extraction
    from hiero.grammar.features import CHIANG_FEATURES, COUNTS, FORCED, ORIENTATIONS, PROBABILITIES
    from hiero.grammar.files import write_packed, write_texts
    from hiero.grammar.limits import CHIANG, LONGEST_SPAN, MOSES, PHRASES
    from hiero.grammar.sense_table import learn_senses
    from hiero.grammar.writer import GrammarWriter
    from hiero.phrase.reordering import DEFAULT_DISTORTION_LIMIT

    if packed and (output is None or str(output) == "-"):
        raise HieroError("A packed grammar cannot go to standard output. Name a file with -o.")
    preset = preset or (Preset.phrases if reordering_table else Preset.chiang)
    phrases = preset == Preset.phrases
    dialect = dialect or (Dialect.moses if phrases else Dialect.cdec)
    if phrases and max_gaps:
        raise HieroError("Phrases have no gaps. Leave out --max-gaps.")
    if reordering_table and (packed or not phrases or dialect != Dialect.moses):
        raise HieroError(
            "--reordering-table goes with a phrase table in Moses's format. Leave out --packed, --preset and --dialect."
            " In the other formats, --preset phrases puts the orientations on the rules."
        )
    if reordering_table and reordering_table.resolve() == Path(output or "-").resolve():
        raise HieroError("The phrase table and the reordering table need two files. Give -o another name.")
    for path in (output, reordering_table):
        refuse_overwriting(path, source, target, links, filter)
    limits = {Preset.chiang: CHIANG, Preset.moses: MOSES, Preset.phrases: PHRASES}[preset]
    if tight is not None:
        limits = replace(limits, slack=0 if tight else LONGEST_SPAN, gap_slack=0 if tight else LONGEST_SPAN)
    given: dict[str, Any] = {"max_span": max_span, "max_symbols": max_symbols, "max_gaps": max_gaps}
    given |= {"min_gap": min_gap, "slack": slack, "gap_slack": gap_slack, "shared_counts": shared_counts}
    limits = replace(limits, **{name: value for name, value in given.items() if value is not None})
    memory_bytes = None if memory is None else parse_size(memory)
    forced = forced_settings(forced_alignment, singletons, forced_nbest, count_weight)

    # Moses and Joshua expect values by position, and Moses has a field for the counts.
    text_dialect = Dialect.cdec if packed else dialect
    names = features.split(",") if features else list(CHIANG_FEATURES if text_dialect == "cdec" else PROBABILITIES)
    added = [*(FORCED if forced and not forced.prunes else ()), *["Sense"] * sense_similarity]
    names += [name for name in added if name not in names]
    if forced is None and set(FORCED) & set(names):
        raise HieroError(f"The features {', '.join(FORCED)} need --forced-alignment. Add that, or leave them out.")
    counts = COUNTS if text_dialect == "moses" else ()
    unnamed = [] if text_dialect == "cdec" else [name for name in names if name not in counts]
    names = [*unnamed, *counts] if counts else names
    if reordering_table or (phrases and text_dialect != "moses" and not features):
        names += [name for name in ORIENTATIONS if name not in names]

    corpus = ParallelCorpus.read(source, target, encoding)
    if text_dialect == "moses" and not keep_entities and any(map(corpus.target_words.__contains__, _ENTITIES)):
        print("note: &amp; and the like are escaped again; for text from Moses add --keep-entities", file=sys.stderr)
    aligned = corpus, read_links(links, corpus, encoding), limits
    wanted = None if filter is None else read_tokenised(filter, corpus.source_words, encoding, grow=False)
    options: dict[str, Any] = {
        "anchored": anchor or (),
        "memory": memory_bytes,
        "temp_dir": temp_dir,
        "threads": threads,
    }
    count_model = senses = None
    if forced:
        jumps = 0 if limits.max_gaps else DEFAULT_DISTORTION_LIMIT
        with side_table_stage("Forced alignment", options) as limited:
            count_model, coverage = force_align(*aligned, forced, distortion_limit=jumps, **limited)
        print(f"Forced alignment: {coverage}", file=sys.stderr)
    if "Sense" in names:
        with side_table_stage("Senses", options) as limited:
            senses = learn_senses(*aligned, **limited)
    extraction = Extraction(
        *aligned,
        features=names,
        wanted=wanted,
        min_count=min_count,
        min_gapped_count=min_gapped_count,
        max_rules=max_rules,
        smooth=smoothing == Smoothing.good_turing,
        count_model=count_model,
        senses=senses,
        **options,
    )
    with progress_bar("Extracting rules") as progress:
        streams = extraction.streams_from(scheduler, progress) if scheduler else extraction.streams(progress)
        if packed and output is not None:
            written = write_packed(streams, extraction.symbols, output)
        else:
            writer = partial(GrammarWriter, extraction.symbols, dialect, keep_entities=keep_entities)
            outputs = [(writer(unnamed, counts, layout="phrases" if phrases else "rules"), output)]
            if reordering_table:
                outputs.append((writer(ORIENTATIONS, layout="values"), reordering_table))
            written = write_texts(streams, outputs, extraction.threads)
    empty = int(((corpus.source.lengths == 0) | (corpus.target.lengths == 0)).sum())
    note = f"; left out {empty:,} with an empty side" if empty else ""
    print(f"{written:,} rules from {len(corpus) - empty:,} sentence pairs{note}", file=sys.stderr)
