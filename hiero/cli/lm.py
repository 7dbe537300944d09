"""`hiero lm`: build, pack, unpack, score with and check n-gram language models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from hiero.cli.options import Encoding, Input, MemoryLimit, Output, Scheduler, TempDir, Threads
from hiero.cli.progress import progress_bar
from hiero.core.errors import InputError
from hiero.text.files import open_output, read_text_blocks, refuse_overwriting

command = typer.Typer(help="Build, pack and query n-gram language models.", rich_markup_mode=None)

Model = Annotated[str, typer.Argument(metavar="LM", help="An ARPA or packed model.")]


def _names_arpa(path: Path) -> bool:
    return ".arpa" in path.name.lower()


@command.command()
def build(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Tokenised text, a sentence a line, or -.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", help="ARPA if the name has .arpa, else packed. Default: ARPA on standard output."
        ),
    ] = None,
    order: Annotated[int, typer.Option(help="The length of the longest n-grams.")] = 5,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    memory: MemoryLimit = None,
    temp_dir: TempDir = None,
    scheduler: Scheduler = None,
) -> None:
    """Estimate an interpolated modified Kneser-Ney model."""
    from hiero.core.scheduling import open_workers
    from hiero.core.sizes import memory_limit
    from hiero.core.spill import Spill
    from hiero.corpus.parallel import read_tokenised
    from hiero.corpus.vocabulary import Vocabulary
    from hiero.lm import estimate, pack, write_arpa

    refuse_overwriting(output, text)
    words = Vocabulary()
    folder = temp_dir or Path.cwd()  # not the system's, which is often in memory and never shared
    with Spill(memory_limit(memory), folder).active(), open_workers(scheduler, threads, folder) as workers:
        with progress_bar("Counting n-grams") as progress:
            sentences = read_tokenised(text, words, encoding)
            if not len(words):
                raise InputError(
                    text, None, "there are no words in it", "Give tokenised text, one sentence on each line"
                )
            ngrams = estimate(sentences, words, order, progress, workers)
        with progress_bar("Writing the model") as progress:
            if output is None or str(output) == "-" or _names_arpa(output):
                write_arpa(ngrams, output, threads, progress)
            else:
                pack(ngrams).save(output)
    typer.echo(_describe(ngrams.counts), err=True)


@command.command("pack")
def pack_model(
    model: Annotated[str, typer.Argument(metavar="ARPA", help="An ARPA model, or -.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The packed model to write.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Turn an ARPA model into a table that loads at once."""
    from hiero.lm import load_language_model

    refuse_overwriting(output, model)
    with progress_bar("Reading the model") as progress:
        table = load_language_model(model, encoding, progress)
    table.verify()
    table.save(output)
    typer.echo(_describe(table.counts), err=True)


@command.command("unpack")
def unpack_model(model: Model, output: Output = None, threads: Threads = None) -> None:
    """Write a packed model as ARPA."""
    from hiero.lm import load_language_model, unpack, write_arpa

    refuse_overwriting(output, model)
    with progress_bar("Writing the model") as progress:
        write_arpa(unpack(load_language_model(model)), output, threads, progress)


@command.command()
def score(model: Model, text: Input = "-", output: Output = None, encoding: Encoding = "utf-8") -> None:
    """Print the log10 probability of each tokenised line. The perplexity goes to standard error."""
    from hiero.lm import load_language_model

    refuse_overwriting(output, model, text)
    table = load_language_model(model, encoding)
    total, tokens, unknown = 0.0, 0, 0
    with open_output(output) as file:
        for block in read_text_blocks(text, encoding):
            sentences = table.words.encode(block, grow=False)
            scores = table.score_sentences(sentences)
            file.write("".join(f"{score:.6f}\n" for score in scores.tolist()).encode())
            file.flush()
            total += float(scores.sum())
            tokens += len(sentences.values) + len(sentences)
            unknown += int((sentences.values < 0).sum())
    if tokens:
        perplexity = 10 ** min(-total / tokens, 300)
        typer.echo(f"Perplexity {perplexity:.3f} over {tokens:,} words and line ends, {unknown:,} unknown", err=True)


@command.command()
def check(model: Model, encoding: Encoding = "utf-8") -> None:
    """Verify the checksums of a packed model, or every line of an ARPA file."""
    from hiero.lm import load_language_model

    table = load_language_model(model, encoding)
    table.verify()
    typer.echo(f"{model} is sound. {_describe(table.counts)}")


def _describe(counts: Sequence[int]) -> str:
    return "; ".join(f"{length}-grams: {count:,}" for length, count in enumerate(counts, 1))
