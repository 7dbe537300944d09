"""Writing findings as a page, as JSON or as text. The file's suffix says which."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from importlib.resources import files

from hiero.checks.findings import Findings
from hiero.core.markup import Content, Html, tag
from hiero.text.files import StrPath, file_type, open_output

_SECTIONS = {
    "negations": ("Negation lost or added", "Read these first: the meaning may be reversed."),
    "omissions": ("Source words with no translation", "No word of the translation is linked to them."),
    "unknown_words": ("Unknown words", "Training never saw them. Put the terms among them in your glossary."),
    "varying_terms": ("Terms translated in more than one way", "A glossary entry makes a term the same everywhere."),
    "unused_terms": (
        "Glossary terms inside longer words",
        "They were not applied there. Add the longer word if need be.",
    ),
    "least_certain": ("Least certain sentences", "Confidence only ranks sentences. It is not a probability."),
    "unplaced_formatting": (
        "Formatting with no place",
        "No word translates this text. Its links and inline tags are kept, empty.",
    ),
    "stored": ("Sentences from the memory and corrections", "They were not translated again."),
}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, dict):
        return _cell(f"{value['text']} ×{value['count']} ({value['place']})")
    return _CONTROL.sub(" ", str(value))


def summary(found: Findings) -> str:
    """One line."""
    if found.error:
        return _cell(found.error)
    total = sum(found.sentences.values())
    counts = {
        "Sentences": total,
        "from the memory": total - found.sentences.get("decoder", 0),
        "negations to check": len(found.negations),
        "with words left out": len(found.omissions),
        "unknown words": len(found.unknown_words),
        "varying terms": len(found.varying_terms),
    }
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items()) + "."


def _document(found: Findings, number: int) -> Iterator[Content]:
    yield tag("h2", _cell(found.name), id=f"document-{number}")
    yield tag("p.error" if found.error else "p", summary(found))
    yield from (tag("p", note) for note in found.notes)
    for name, (title, advice) in _SECTIONS.items():
        if rows := getattr(found, name):
            head = tag("tr", (tag("th", column.capitalize()) for column in rows[0]))
            body = (tag("tr", (tag("td", _cell(value)) for value in row.values())) for row in rows)
            parts = tag("summary", f"{title} ({len(rows):,})"), tag("p.advice", advice), tag("table", head, body)
            yield tag("details", parts, open=None if name == "stored" else "")


def _page(documents: Sequence[Findings]) -> str:
    style = Html(files(__package__).joinpath("report.css").read_text("utf-8"))
    head = Html(f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">')
    index = (
        tag(
            "li.error" if found.error else "li", tag("a", _cell(found.name), href=f"#document-{n}"), " ", summary(found)
        )
        for n, found in enumerate(documents)
    )
    body = [tag("h1", "Check report"), tag("ul", index) if len(documents) > 1 else None]
    sections = (_document(found, number) for number, found in enumerate(documents))
    page = tag(
        "html", tag("head", head, tag("title", "Check report"), tag("style", style)), tag("body", body, sections)
    )
    return f"<!DOCTYPE html>\n{page}\n"


def _lines(documents: Sequence[Findings]) -> Iterator[str]:
    for found in documents:
        yield from (f"File: {_cell(found.name)}", summary(found), *found.notes, "")
        for name, (title, _) in _SECTIONS.items():
            if rows := getattr(found, name):
                yield f"{title} ({len(rows):,})"
                for row in rows:
                    yield from (f"{' ' if n else '*'} {key}: {_cell(row[key])}" for n, key in enumerate(row))
                yield ""


def write_report(documents: Sequence[Findings], path: StrPath) -> None:
    if file_type(path) == ".json":
        text = json.dumps({"documents": list(map(asdict, documents))}, ensure_ascii=False, indent=1) + "\n"
    elif file_type(path) in (".html", ".htm"):
        text = _page(documents)
    else:
        text = "\n".join(_lines(documents))
    with open_output(path) as file:
        file.write(text.encode(errors="replace"))
