"""Pairs from the XML files that translation tools exchange: TMX, XLIFF 1.2 and 2, and TBX.

They are streamed with lxml, as a memory may be gigabytes long. Inline formatting is left out, and its text is kept.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from lxml import etree

from hiero.core.errors import HieroError, InputError
from hiero.text.files import StrPath
from hiero.text.languages import language_code
from hiero.text.safe_xml import XML_LANG, Element, local_name, stream_elements, xml_text
from hiero.text.tables import Row

UNTRANSLATED_STATES = ("new", "needs-translation")  # of an XLIFF target

_NATIVE_CODE = frozenset({"bpt", "ept", "it", "ph", "ut"})  # their content is another format's markup
_STATUS = re.compile("status|normativeAuthorization", re.IGNORECASE)
_REJECTED = re.compile("deprecated|superseded|notrecommended|forbidden|obsolete")


@lru_cache(1000)
def _code(name: str | None) -> str | None:
    try:
        return language_code(name) if name else None
    except HieroError:
        return name


def _language(element: Element) -> str | None:
    return _code(element.get(XML_LANG) or element.get("lang"))


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        name, kind = local_name(child), child.get("ctype") or child.get("type") or child.get("subType") or ""
        if kind.removeprefix("xlf:").removeprefix("x-") in ("lb", "br", "tab"):
            yield " "
        elif name not in _NATIVE_CODE and child.get("mtype") != "x-sdl-deleted":
            yield from _pieces(child)
        yield child.tail or ""


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    text = "".join(_pieces(element)) if len(element) else element.text or ""
    return " ".join(map(str.strip, text.strip().splitlines()))


def _in_languages(path: StrPath, rows: Iterable[Row], seen: set[str | None], languages: Sequence[str]) -> Iterator[Row]:
    """The rows. `seen` fills while they are read, to explain a file that has nothing to offer."""
    complete = False
    for row in rows:
        complete = complete or bool(row.source and row.target)
        if row.source or row.target:
            yield row
    if not complete:
        named = sorted(filter(None, seen))
        problem = f"it has nothing in both {languages[0]} and {languages[1]}"
        if named and not seen.issuperset(languages):
            raise InputError(path, None, f"{problem} (it has {', '.join(named[:20])})", "Check the languages")
        raise InputError(path, None, problem, "Give a file that holds translations, with the suffix of its format")


def read_tmx(path: StrPath, languages: Sequence[str]) -> Iterator[Row]:
    """One row for each unit, whichever way it was translated. Of two variants of a language, the first counts."""
    seen: set[str | None] = set()

    def rows() -> Iterator[Row]:
        for number, unit in enumerate(stream_elements(path, "tu"), 1):
            texts: dict[str | None, str] = {}
            for variant in unit.iterchildren("{*}tuv"):
                seen.add(language := _language(variant))
                if language in languages and not texts.get(language):
                    texts[language] = _text(next(variant.iterchildren("{*}seg"), None))
            yield Row(number, texts.get(languages[0], ""), texts.get(languages[1], ""))

    return _in_languages(path, rows(), seen, languages)


def _declared(unit: Element, *names: str) -> str | None:
    return next(
        (_code(parent.get(name)) for parent in unit.iterancestors() for name in names if parent.get(name)), None
    )


def marked_segments(element: Element) -> dict[str | None, Element]:
    """The sentences that XLIFF 1.2 marks in a segmented source or target, by their ids."""
    return {mark.get("mid"): mark for mark in element.iter("{*}mrk") if mark.get("mtype") == "seg"}


def _segments(unit: Element) -> Iterator[tuple[str, str]]:
    """The sentences of a unit of XLIFF 1.2, or of a segment of XLIFF 2."""
    source, cut, target = (unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
    if target is None or target.get("state") in UNTRANSLATED_STATES:
        yield _text(source), ""
        return
    if cut is not None and (targets := marked_segments(target)):
        yield from ((_text(mark), _text(targets.get(name))) for name, mark in marked_segments(cut).items())
    else:
        yield _text(source), _text(target)


def read_xliff(path: StrPath, languages: Sequence[str]) -> Iterator[Row]:
    """A row for each segment. Suggestions, and units that are not to be translated or not yet, give no translation."""
    seen: set[str | None] = set()

    def rows() -> Iterator[Row]:
        for number, unit in enumerate(stream_elements(path, "trans-unit", "unit"), 1):
            source, target = (
                _declared(unit, "source-language", "srcLang"),
                _declared(unit, "target-language", "trgLang"),
            )
            seen.update((source, target))
            forwards = source in (None, languages[0]) and target in (None, languages[1])
            backwards = source == languages[1] and target in (None, languages[0])
            flags = (element.get("translate") for element in (unit, *unit.iterancestors()))
            if (forwards or backwards) and next(filter(None, flags), "yes") != "no":
                for segment in [unit] if local_name(unit) == "trans-unit" else unit.iterchildren("{*}segment"):
                    yield from (Row(number, *(pair if forwards else pair[::-1])) for pair in _segments(segment))

    return _in_languages(path, rows(), seen, languages)


def _terms(section: Element) -> Iterator[tuple[str, str]]:
    """The terms of one language, each with what is said of its status."""
    for term in section.iter("{*}term"):
        notes = (note for sibling in term.itersiblings() for note in sibling.iter())
        statuses = (_text(note) for note in notes if _STATUS.search(note.get("type") or local_name(note)))
        if text := _text(term):
            yield text, "".join(statuses).lower().replace(" ", "")


def read_tbx(path: StrPath, languages: Sequence[str]) -> Iterator[Row]:
    """A row for each source term of a concept with each target term that is allowed or, if any is, preferred."""
    seen: set[str | None] = set()

    def rows() -> Iterator[Row]:
        for number, concept in enumerate(stream_elements(path, "termEntry", "conceptEntry"), 1):
            terms: dict[str | None, list[tuple[str, str]]] = {}
            for section in concept.iter("{*}langSet", "{*}langSec"):
                terms.setdefault(_language(section), []).extend(_terms(section))
            seen.update(terms)
            allowed = [entry for entry in terms.get(languages[1], ()) if not _REJECTED.search(entry[1])]
            targets = [term for term, status in allowed if "preferred" in status] or [term for term, _ in allowed]
            yield from (Row(number, source, target) for source, _ in terms.get(languages[0], ()) for target in targets)

    return _in_languages(path, rows(), seen, languages)


def tmx_bytes(pairs: Iterable[Sequence[str]], languages: Sequence[str]) -> bytes:
    """A TMX file of (source, target, origin) triples."""
    root = etree.Element("tmx", version="1.4")
    tool = {"creationtool": "Hiero", "creationtoolversion": "1", "o-tmf": "Hiero", "datatype": "plaintext"}
    etree.SubElement(root, "header", tool, segtype="sentence", adminlang="en", srclang=languages[0])
    body = etree.SubElement(root, "body")
    for *sides, origin in pairs:
        unit = etree.SubElement(body, "tu")
        etree.SubElement(unit, "note").text = xml_text(origin)
        for language, text in zip(languages, sides, strict=True):
            variant = etree.SubElement(unit, "tuv", {XML_LANG: language})
            etree.SubElement(variant, "seg").text = xml_text(text)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
