"""`hiero translate`"""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hiero.cli.options import Encoding, Glossaries, ModelFolder, Output, PopLimit, Scheduler, Threads, UseMemory
from hiero.cli.progress import progress_bar
from hiero.core.errors import HieroError

if TYPE_CHECKING:
    from hiero.checks.findings import Findings

FOLDER_REPORT = "check-report.html"


def _tell(status: str, found: "Findings") -> None:
    from hiero.checks.report import summary
    from hiero.cli.tables import show

    print(
        f"error: {summary(found)}" if found.error else f"{show(found.name)}: {status}. {summary(found)}",
        file=sys.stderr,
    )
    for note in found.notes:
        print(f"  {note}", file=sys.stderr)


def _usual_report(output: Path | None, kind: str) -> Path | None:
    if output is None or kind in ("lines", "text") or str(output) == "-" or str(output).startswith("/dev/"):
        return None
    return output / FOLDER_REPORT if kind == "folder" else output.with_name(f"{output.name}.check.html")


def command(
    model: ModelFolder,
    source: Annotated[
        str, typer.Argument(metavar="[INPUT]", help="Text, a document, a folder of them, or - for standard input.")
    ] = "-",
    output: Output = None,
    glossary: Glossaries = None,
    memory: UseMemory = True,
    report: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", show_default="beside a document", help="Write the check report here: .html, .json or .txt."
        ),
    ] = None,
    no_report: Annotated[bool, typer.Option("--no-report", help="Write no check report.")] = False,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", show_default="by the suffix", help="lines, text, docx, xliff or xml (a patent)."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="In a folder, replace translations that were edited.")] = False,
    pop_limit: PopLimit = None,
    encoding: Encoding = "utf-8",
    threads: Threads = None,
    scheduler: Scheduler = None,
) -> None:
    """Translate raw text line for line, or a .txt, .docx, XLIFF or patent XML document, or a folder of documents."""
    from hiero.core.atomic import check_writable
    from hiero.documents.files import translate_document
    from hiero.documents.formats import format_of
    from hiero.model.translator import Translator
    from hiero.text.files import refuse_overwriting

    kind = "folder" if source != "-" and Path(source).is_dir() else (format or format_of(source)).lower()
    if output is None and kind in ("folder", "docx"):
        raise HieroError(f"Give -o the {'folder' if kind == 'folder' else 'file'} to write the translation to.")
    if kind == "folder" and format:
        raise HieroError("In a folder, each file's suffix gives its format. Leave out --format.")
    if report and output and report.resolve() == output.resolve():
        raise HieroError("The report would replace the translation. Give --report another name.")
    in_output = report and output and report.resolve().parent == output.resolve()  # which may not exist yet
    if report and kind == "folder" and not in_output and report.resolve().is_relative_to(Path(source).resolve()):
        raise HieroError("The report would be among the documents. Give --report a place outside their folder.")
    for written in (output, report):
        refuse_overwriting(written, model, source, *(glossary or ()))
    if report and not in_output:
        check_writable(report)
    report = None if no_report else report or _usual_report(output, kind)
    translator = Translator(
        model, glossary=glossary, encoding=encoding, memory=memory, threads=threads, pop_limit=pop_limit
    )
    with translator.on_cluster(scheduler) if scheduler else nullcontext(translator) as translator:
        if kind == "folder" and output:
            from hiero.documents.folders import translate_folder

            found = translate_folder(translator, source, output, encoding=encoding, force=force, on_document=_tell)
        else:
            with progress_bar("Translating", shown=output is not None) as progress:
                found = [
                    translate_document(
                        translator,
                        source,
                        output,
                        format=kind,
                        encoding=encoding,
                        check=bool(report),
                        progress=progress,
                    )
                ]
            if report:
                _tell("translated", found[0])
            elif found[0].notes:
                print(*found[0].notes, sep="\n", file=sys.stderr)
    if report:
        from hiero.checks.report import write_report

        write_report(found, report)
        print(f"The check report is in {report}.", file=sys.stderr)
    if failed := sum(bool(document.error) for document in found):
        raise HieroError(f"{failed:,} of {len(found):,} documents failed. Mend them, and run the same command again.")
