"""Reading glossaries, and telling whether a ready translation keeps to one."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from hiero.core.errors import HieroError, InputError
from hiero.text.files import StrPath
from hiero.text.normalize import tidy
from hiero.text.pair_files import read_pair_file
from hiero.text.terms import Term, text_key
from hiero.text.tokenizer import CJK

GlossarySource = StrPath | Mapping[str, str | Sequence[str]]

LONGEST_TERM = 200  # characters
MOST_FORMS = 50

_FORM_SEPARATOR = re.compile(r"(?<!\\)[|;｜；]")


def _forms(cell: str) -> list[str]:
    forms = (tidy(re.sub(r"\\([|;｜；])", r"\1", form)) for form in _FORM_SEPARATOR.split(cell))
    return [form for form in forms if form]


class _Entry(NamedTuple):
    sources: list[str]
    forms: list[str]
    line: int | None = None


def _entries(source: GlossarySource, languages: Sequence[str], encoding: str) -> Iterator[_Entry]:
    if not isinstance(source, Mapping):
        unit, rows = read_pair_file(source, languages, encoding)
        yield from (
            _Entry(_forms(row.source), _forms(row.target), None if unit == "unit" else row.number) for row in rows
        )
        return
    for term, target in source.items():
        forms = list(target) if isinstance(target, list | tuple) else [cast(str, target)]
        if not all(isinstance(text, str) for text in (term, *forms)):
            raise HieroError("Give a glossary as a file, or as a dict from each term to a string or a list of them.")
        yield _Entry([tidy(term)] if tidy(term) else [], list(filter(None, map(tidy, forms))))


def _read_one(source: GlossarySource, languages: Sequence[str], encoding: str) -> dict[str, Term]:
    name = "the glossary" if isinstance(source, Mapping) else source
    terms: dict[str, Term] = {}
    for sources, forms, line in _entries(source, languages, encoding):
        for written in sources if forms else ():  # a term that nobody has translated yet is left to the model
            known = terms.get(key := text_key(written), Term(written, ()))
            terms[key] = term = known._replace(forms=tuple(dict.fromkeys((*known.forms, *forms))))
            if max(map(len, (written, *forms))) > LONGEST_TERM or len(term.forms) > MOST_FORMS:
                problem = f"the entry for {written[:30]} has over {LONGEST_TERM} characters or {MOST_FORMS} forms"
                raise InputError(name, line, problem, "Shorten it. Whole sentences belong in hiero update")
    if not terms and not isinstance(source, Mapping):
        raise InputError(
            name, None, "it has no term with a translation", "Put the terms and their translations in two columns"
        )
    return terms


def read_glossaries(
    sources: GlossarySource | Iterable[GlossarySource], languages: Sequence[str], encoding: str = "utf-8"
) -> list[Term]:
    """Rows for the same term give it several forms. A later glossary's entry replaces an earlier one's."""
    terms: dict[str, Term] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike | Mapping) else sources:
        terms |= _read_one(source, languages, encoding)
    return list(terms.values())


def _pattern(form: str) -> str:
    letter = rf"[^\W{CJK}]"
    words = "[ ‐‑-]".join(map(re.escape, re.split("[ ‐‑-]", form)))
    start = f"(?<!{letter})" if re.match(letter, form) else ""
    return start + words + (f"(?=(?:e?s)?(?!{letter}))" if re.match(letter, form[-1]) else "")


def kept_to(translation: str, terms: Iterable[Term]) -> str | None:
    """A stored translation with the terms spelled as their glossary has them, or None if it lacks one of them.

    A plural in -s counts, and a term in small letters may start a sentence or stand in a title.
    """
    for term in dict.fromkeys(terms):
        found = False
        for form in sorted(term.forms, key=len, reverse=True):
            for match in re.finditer(_pattern(form), translation, re.IGNORECASE):
                found = True
                written = match[0].lower() if form.islower() else match[0][0].lower() + match[0][1:]
                if match[0] not in term.forms and written not in term.forms:
                    spelled = form[0].upper() + form[1:] if form.islower() and match[0][0].isupper() else form
                    translation = translation[: match.start()] + spelled + translation[match.end() :]
        if not found:
            return None
    return translation
