"""Patent XML: the title, abstract, description and claims of WIPO's ST.36 and ST.96, and of the offices' variants.

Names are compared without namespace, case or hyphens, as claim-text, ClaimText and business:ClaimText mean the same.
"""

from collections.abc import Iterator

from lxml import etree

from hiero.core.errors import InputError
from hiero.documents.job import Job
from hiero.documents.markup import declared_language, fill, has_text, xml_bytes
from hiero.documents.passage import BREAK, OBJECT, Mark, Passage, Script
from hiero.text.safe_xml import Element, local_name

_SECTIONS = frozenset(["inventiontitle", "abstract", "description", "claims", "claim", "cnabstract", "cnclaims"])
_SCRIPTS = dict.fromkeys(["sub", "sub2", "subscript"], Script.SUB)
_SCRIPTS |= dict.fromkeys(["sup", "sup2", "superscript"], Script.SUPER)
_FORMATTING = frozenset([*_SCRIPTS, "b", "i", "u", "o", "smallcaps", "bold", "italic", "underline", "overline"])
_REFERENCES = frozenset(["figref", "figurereference", "claimref", "claimreference", "crossref", "crossreference"])
_UNTRANSLATED = frozenset(["maths", "math", "chemistry", "chem", "chemicalformulae", "img", "image", "pre"])
_CITATIONS = frozenset(["patcit", "nplcit", "patentcitation", "nplcitation", "biodeposit"])
_BLOCKS = frozenset(
    ["br", "p", "paragraphs", "heading", "claimtext", "li", "ul", "ol", "dl", "dt", "dd", "tables", "table", "entry"]
)


def _name(element: Element) -> str:
    return local_name(element).lower().replace("-", "")


def _language_attribute(element: Element) -> str | None:
    return next((str(key) for key in element.attrib if etree.QName(key).localname in ("lang", "languageCode")), None)


def _language(section: Element) -> str | None:
    holders = ((element, _language_attribute(element)) for element in (section, *section.iterancestors()))
    return next((declared_language(element.get(key)) for element, key in holders if key), None)


def _sections(element: Element) -> Iterator[Element]:
    if _name(element) in _SECTIONS:
        yield element
    else:
        for child in element.iterchildren(etree.Element):
            yield from _sections(child)


def _place(element: Element) -> str:
    for holder in (element, *element.iterancestors()):
        if (number := holder.get("num")) and number.strip("0"):
            return f"claim {number.lstrip('0')}" if _name(holder) == "claim" else f"paragraph [{number}]"
        if _name(holder) in _SECTIONS:
            return f"{local_name(holder)}, line {element.sourceline}"
    return f"line {element.sourceline}"


def _passages(element: Element) -> Iterator[tuple[Element, Passage]]:
    """The element's own text, if it has any, and then that of the blocks inside it."""
    if _name(element) in _UNTRANSLATED:
        return
    texts = [element.text or "", *(child.tail or "" for child in element)]
    blocks = list(element.iterchildren(etree.Element))
    if any(map(str.strip, texts)) or any(_name(child) in _FORMATTING | _REFERENCES for child in blocks):
        passage, blocks = Passage(_place(element)), []
        _read(element, passage, blocks)
        yield element, passage
    for block in blocks:
        yield from _passages(block)


def _read(element: Element, passage: Passage, blocks: list[Element]) -> None:
    passage.add_wrapped_text(element.text)
    for child in element:
        name = _name(child)
        if name in _BLOCKS or name in _CITATIONS or name in _UNTRANSLATED:
            passage.add_element(child, BREAK if name in _BLOCKS else OBJECT)
            blocks.append(child)
        elif name and has_text(child):
            repeats = name in _FORMATTING and "id" not in child.attrib
            mark = passage.open(Mark(0, 0, child, repeats=repeats, script=_SCRIPTS.get(name, Script.NONE)))
            _read(child, passage, blocks)
            passage.close(mark)
        else:
            passage.add_element(child)
        passage.add_wrapped_text(child.tail)


def translate_patent(job: Job, tree: etree._ElementTree) -> Iterator[bytes]:
    sections = list(_sections(tree.getroot()))
    if not sections:
        problem = "this XML is not XLIFF, and has no abstract, description or claims"
        raise InputError(job.path, None, problem, "Give a patent in the form of ST.36 or ST.96")
    chosen = [section for section in sections if _language(section) in (None, job.source_language)]
    if others := ", ".join(sorted({_language(section) or "" for section in sections} - {"", job.source_language})):
        if not chosen:
            problem = f"its text is declared as {others}, and the model translates from {job.source_language}"
            raise InputError(job.path, None, problem, "Use another model, or mend the lang attribute")
        job.note(f"The sections in other languages ({others}) are left as they are.")
    found = [entry for section in chosen for entry in _passages(section)]
    translations = list(job.translate([passage for _, passage in found]))
    for (element, _), translated in zip(found, translations, strict=True):
        if translated.changed:
            fill(element, translated.content)
    for element in (tree.getroot(), *(inner for section in chosen for inner in section.iter(etree.Element))):
        if (key := _language_attribute(element)) and declared_language(name := element.get(key)) == job.source_language:
            element.set(key, job.target_language.upper() if str(name).isupper() else job.target_language)
    yield xml_bytes(tree) + b"\n"
