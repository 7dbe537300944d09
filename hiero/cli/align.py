"""`hiero align`: train a word aligner on tokenised text, or load one, and write the links."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli.options import Encoding, Output, Seed, Threads
from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError

if TYPE_CHECKING:
    from align import Bitext, Gold
    from hiero.corpus.parallel import ParallelCorpus

HEURISTICS_HELP = "intersection, union, grow-diag, grow-diag-final, grow-diag-final-and, forward or reverse."


class LinkFormat(StrEnum):
    PHARAOH = "pharaoh"
    A3 = "a3"


def bitext_of(corpus: "ParallelCorpus") -> "Bitext":
    from align import Bitext

    return Bitext.checked(corpus.source, corpus.target, list(corpus.source_words), list(corpus.target_words))


def _read_gold(paths: tuple[str, str, str], corpus: "ParallelCorpus", encoding: str) -> "Gold":
    """Its words are added to the corpus's vocabularies."""
    from dataclasses import replace

    from align import Gold
    from hiero.corpus.gold import read_gold_links
    from hiero.corpus.parallel import check_same_length, read_tokenised

    source = read_tokenised(paths[0], corpus.source_words, encoding)
    target = read_tokenised(paths[1], corpus.target_words, encoding)
    check_same_length((paths[0], len(source)), (paths[1], len(target)))
    return Gold(source, target, *read_gold_links(paths[2], replace(corpus, source=source, target=target), encoding))


def _check_outputs(outputs: list[Path | None], inputs: list[str | Path | None]) -> None:
    taken = {Path(path).resolve() for path in inputs if path is not None}
    for path in outputs:
        if path is not None and (path.is_file() or not path.exists()):
            if path.resolve() in taken:
                raise HieroError(f"{path} is named twice, and would be overwritten. Choose another name to write to.")
            taken.add(path.resolve())


def command(
    source: Annotated[str, typer.Argument(help="Tokenised source text or, alone, lines of `source ||| target`.")],
    target: Annotated[str | None, typer.Argument(help="Tokenised target text.")] = None,
    model: Annotated[
        str,
        typer.Option(
            help="joint, itg, hmm or ibm1 to ibm5; with --gold, hp-ditg or ditg.", show_default="joint, or hp-ditg"
        ),
    ] = "default",
    gold: Annotated[
        tuple[str, str, str] | None, typer.Option(metavar="SOURCE TARGET LINKS", help="Gold links to learn from.")
    ] = None,
    schedule: Annotated[str | None, typer.Option(help="Steps of each IBM model, as in 1:5,hmm:5,3:3,4:3.")] = None,
    classes: Annotated[int | None, typer.Option(help="Word classes for the IBM models.", show_default="50")] = None,
    symmetrise: Annotated[str | None, typer.Option("--symmetrise", "--symmetrize", help=HEURISTICS_HELP)] = None,
    threshold: Annotated[
        float | None, typer.Option(help="The probability that makes a link in one direction.", show_default="0.3")
    ] = None,
    pruner: Annotated[str | None, typer.Option(help="dpdi, posterior or tic-tac-toe.", show_default="dpdi")] = None,
    save: Annotated[Path | None, typer.Option(help="Save the trained aligner to this file.")] = None,
    load: Annotated[Path | None, typer.Option(help="Align with a saved aligner instead of training one.")] = None,
    link_format: Annotated[
        LinkFormat, typer.Option("--format", case_sensitive=False, help="a3 is GIZA++'s.")
    ] = LinkFormat.PHARAOH,
    lexicon: Annotated[
        Path | None, typer.Option(metavar="PREFIX", help="Write lexical tables to PREFIX.f2e and PREFIX.e2f.")
    ] = None,
    output: Output = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    seed: Seed = 0,
) -> None:
    """Link the words of tokenised sentence pairs. To score, draw or symmetrise links, see `hiero links`."""
    from contextlib import ExitStack
    from dataclasses import replace

    from align import SUPERVISED_MODELS, Aligner, Settings, load_aligner, save_aligner
    from align.export import a3_records, lexical_table
    from hiero.core.atomic import replacing
    from hiero.corpus.joined import read_joined
    from hiero.corpus.links import format_links
    from hiero.corpus.parallel import ParallelCorpus
    from hiero.text.files import open_output

    tables = [Path(f"{lexicon}.{suffix}") for suffix in ("f2e", "e2f")] if lexicon else []
    _check_outputs([output, save, *tables], [source, target, load, *(gold or ())])
    settings = Settings(model, schedule, classes, symmetrise, threshold, pruner, seed)
    aligner = None
    if load is None:
        settings.resolved(gold is not None)
    elif gold or save or (model, schedule, classes, pruner) != ("default", None, None, None):
        raise HieroError("A loaded aligner is already trained. Leave out --load, or the options for training.")
    else:
        aligner = load_aligner(load)
        settings = replace(aligner.settings, symmetrisation=symmetrise or aligner.settings.symmetrisation)
        settings = settings if threshold is None else replace(settings, threshold=threshold)
        aligner = replace(aligner, settings=settings.resolved(settings.model in SUPERVISED_MODELS))

    with ExitStack() as files:  # opened first, so that a bad path does not cost a training run
        out, *table_files = (files.enter_context(open_output(path)) for path in (output, *tables))
        saved = files.enter_context(replacing(save)) if save else None
        corpus = read_joined(source, encoding) if target is None else ParallelCorpus.read(source, target, encoding)
        examples = _read_gold(gold, corpus, encoding) if gold else None
        bitext = bitext_of(corpus)
        if aligner is None:
            with progress_bar("Training") as progress:
                aligner = Aligner.train(bitext, settings, examples, threads, progress)
        with progress_bar("Aligning") as progress:
            links, notes = aligner.align(bitext, threads, progress)
        if saved:
            save_aligner(aligner, saved)
        for reverse, file in enumerate(table_files):
            file.writelines(line.encode() for line in lexical_table(bitext, links, bool(reverse)))
        if link_format is LinkFormat.A3:
            out.writelines(record.encode() for record in a3_records(bitext, links))
        else:
            out.write(format_links(links))
    for note, count in notes.items():
        print(f"{count:,} of {len(bitext):,} {note}.", file=sys.stderr)
