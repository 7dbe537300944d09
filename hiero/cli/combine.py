"""`hiero combine`: tune a combiner, run it, and show its votes."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli.options import Encoding, Output, Seed, Threads
from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError, InputError
from hiero.text.files import open_output, read_saved_lines, refuse_overwriting
from hiero.tune.options import OBJECTIVES, TUNERS, TuningOptions

if TYPE_CHECKING:
    from hiero.combine import Combiner

command = typer.Typer(help="Make one better translation from those of several systems.", rich_markup_mode=None)

Files = Annotated[
    list[str],
    typer.Argument(metavar="[COMBINER] SYSTEM...", help="Raw translations. Without a combiner, all weigh the same."),
]
Language = Annotated[
    str | None, typer.Option("-l", "--language", show_default="from the script", help="The translations' language.")
]


def _notify(note: str) -> None:
    typer.echo(note, err=True)


def _opened(files: list[str], language: str | None, encoding: str) -> tuple["Combiner", dict[str, list[str]]]:
    from hiero.combine import Combiner
    from hiero.combine.inputs import read_systems
    from hiero.core.arrayfile import is_array_file

    combiner = Combiner(language)
    if is_array_file(files[0]):
        asked, combiner = combiner.language, Combiner.load(files[0])
        if asked not in (None, combiner.language):
            raise InputError(files[0], None, f"this combiner is for {combiner.language}", "Leave out --language")
        files = files[1:]
    if not files:
        raise HieroError("There are no systems to combine. Name their files after the combiner.")
    if misplaced := next(filter(is_array_file, files), None):
        raise InputError(misplaced, None, "this is not a system's text", "Name the combiner first")
    return combiner, read_systems(files, encoding=encoding)[0]


@command.command()
def tune(
    systems: Annotated[list[str], typer.Argument(metavar="SYSTEM...", help="Raw translations of the tuning text.")],
    references: Annotated[list[str], typer.Option("-r", "--ref", help="A reference file. Repeat for several.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The combiner file to write.")],
    lm_text: Annotated[str | None, typer.Option(help="Raw text of the same language, for a language model.")] = None,
    language: Language = None,
    tuner: Annotated[str, typer.Option(help=f"{', '.join(TUNERS)}.")] = TuningOptions.tuner,
    objective: Annotated[str, typer.Option(help=f"{', '.join(OBJECTIVES)}.")] = TuningOptions.objective,
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Learn how far to trust each system, from translations that have a reference."""
    from hiero.combine import Combiner
    from hiero.combine.inputs import read_systems

    options = TuningOptions(tuner, objective)
    refuse_overwriting(output, *systems, *references, lm_text)
    reference_files = {Path(path).resolve() for path in references}
    if twice := next((path for path in systems if Path(path).resolve() in reference_files), None):
        raise InputError(twice, None, "this is given as a system and as a reference", "Leave it out of the systems")
    texts, wanted = read_systems(systems, references, encoding)
    with progress_bar("Tuning") as progress:
        combiner = Combiner.tune(
            texts,
            wanted,
            language,
            lm_text=None if lm_text is None else read_saved_lines(lm_text, encoding),
            options=options,
            seed=seed,
            threads=threads,
            progress=progress,
            notify=_notify,
        )
    combiner.save(output)
    _notify(f"Wrote {output}, for {', '.join(texts)}.")


@command.command()
def run(
    files: Files,
    output: Output = None,
    nbest: Annotated[
        int | None, typer.Option(min=1, max=10_000, metavar="K", help="Write n-best lists instead of plain text.")
    ] = None,
    lattice: Annotated[Path | None, typer.Option(help="Also write each line's lattice to this file, in PLF.")] = None,
    language: Language = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Combine translations. A combiner knows each system by its file's name."""
    from hiero.formats.nbest import format_entry

    for path in (output, lattice):
        refuse_overwriting(path, *files)
    if lattice and lattice.resolve() == (output or Path("-")).resolve():
        raise HieroError("The lattices and the translations would go to one place. Give --lattice another name.")
    combiner, systems = _opened(files, language, encoding)
    with ExitStack() as stack:
        texts = stack.enter_context(open_output(output))
        lattices = stack.enter_context(open_output(lattice)) if lattice else None
        progress = stack.enter_context(progress_bar("Combining"))
        for result in combiner.sentences(systems, threads=threads, notify=_notify):
            texts.write(("".join(map(format_entry, result.nbest(nbest))) if nbest else f"{result.text}\n").encode())
            if lattices:
                lattices.write(f"{result.lattice()}\n".encode(errors="replace"))
            progress(result.number + 1, len(next(iter(systems.values()))))


@command.command()
def show(
    files: Files,
    line: Annotated[int, typer.Option(min=1, help="The line to show, counted from 1.")],
    language: Language = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
) -> None:
    """Show one sentence's confusion network, with each system's votes."""
    combiner, systems = _opened(files, language, encoding)
    [result] = combiner.sentences(systems, only=line - 1, threads=threads, notify=_notify)
    network = result.network() or "This line has no network: it is empty, or so long that one input was chosen whole."
    with open_output(None) as file:
        file.write(f"{result.text}\n\n{network}\n".encode(errors="replace"))
