"""Translating one file, in the format that its name gives.

findings = translate_document(Translator("model"), "patent.docx", "patent.en.docx")
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from hiero.checks.findings import Collector, Findings
from hiero.checks.sentences import Checked, SentenceChecker
from hiero.core.errors import HieroError, InputError
from hiero.core.progress import Progress, silent
from hiero.documents.formats import FORMATS, format_of
from hiero.documents.job import Job
from hiero.documents.passage import Mark, Passage, Translated
from hiero.documents.text import translate_text
from hiero.model.translator import Translator
from hiero.text.files import StrPath, open_output, read_lines, refuse_overwriting

if TYPE_CHECKING:
    from hiero.documents.translating import Outcome


def _translate_xml(job: Job, wanted: str) -> Iterator[bytes]:
    from hiero.documents.patent import translate_patent
    from hiero.documents.xliff import translate_xliff
    from hiero.text.safe_xml import local_name, parse_xml, read_whole

    tree = parse_xml(read_whole(job.path), job.path)
    if local_name(tree.getroot()) == "xliff":
        return translate_xliff(job, tree)
    if wanted == "xliff":
        raise InputError(job.path, None, "this XML is not XLIFF", "Export it again, or name a patent .xml")
    return translate_patent(job, tree)


def _translate_docx(job: Job) -> Iterator[bytes]:
    from hiero.documents.docx import translate_docx

    return translate_docx(job)


_TRANSLATORS: dict[str, Callable[[Job], Iterator[bytes]]] = {
    "text": translate_text,
    "docx": _translate_docx,
    **{name: partial(_translate_xml, wanted=name) for name in ("xliff", "xml")},
}


def _checker(check: bool, translator: Translator) -> SentenceChecker | None:
    return SentenceChecker(translator.text, translator.glossary) if check else None


def _passage_translator(check: bool, translator: Translator) -> Callable[[Passage], tuple[list[Mark], "Outcome"]]:
    from hiero.documents.translating import PassageTranslator  # slow to import, and plain lines do without it

    translate = PassageTranslator(translator, _checker(check, translator))
    return lambda passage: (passage.marks, translate(passage))


def _line_translator(check: bool, translator: Translator) -> Callable[[tuple[int, str]], tuple[str, list[Checked]]]:
    checker = _checker(check, translator)

    def translate(numbered: tuple[int, str]) -> tuple[str, list[Checked]]:
        result = translator.detail(numbered[1])
        return result.text, checker(result, f"line {numbered[0]}") if checker else []

    return translate


def translate_document(
    translator: Translator,
    source: StrPath,
    output: StrPath | None,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    check: bool = True,
    progress: Progress = silent,
) -> Findings:
    """The output appears only when it is whole; None is standard output. Without `check`, only notes are made."""
    format = format or format_of(source)
    if format not in FORMATS:
        raise HieroError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    refuse_overwriting(output, source)
    collector = Collector(os.fspath(source))

    def translate(passages: Iterable[Passage]) -> Iterator[Translated]:
        total, changed = len(passages) if isinstance(passages, Sized) else None, False
        originals = deque[Passage]()

        def bare(passage: Passage) -> Passage:
            """The document's elements cannot go to another process."""
            originals.append(passage)
            return replace(passage, marks=[replace(mark, wrapper=None, before=[], after=[]) for mark in passage.marks])

        outcomes = translator.map(partial(_passage_translator, check), map(bare, passages))
        for done, (marks, outcome) in enumerate(outcomes, 1):
            passage = originals.popleft()
            own, parts = dict(zip(marks, passage.marks, strict=True)), outcome.translated.content
            content = [part if isinstance(part, str) else part._replace(mark=own[part.mark]) for part in parts]
            collector.add(outcome.sentences)
            collector.add_unplaced(passage.place, outcome.unplaced)
            changed = changed or outcome.translated.changed
            progress(done, total)
            yield outcome.translated._replace(content=content)
        if not changed and total != 0:
            collector.note(f"It has no text in the model's source language, {translator.source_language}.")

    def lines() -> Iterator[bytes]:
        numbered = enumerate(read_lines(source, encoding), 1)
        for text, checked in translator.map(partial(_line_translator, check), numbered):
            collector.add(checked)
            yield f"{text}\n".encode()

    job = Job(source, encoding, translator.source_language, translator.target_language, translate, collector.note)
    with open_output(output) as file:
        for block in lines() if format == "lines" else _TRANSLATORS[format](job):
            file.write(block)
            if output is None:  # another program may be waiting for this line
                file.flush()
    return collector.findings()
