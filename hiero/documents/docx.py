"""DOCX: the paragraphs of the body, its tables and text boxes, and of headers, footers, notes and comments."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from hiero.core.errors import InputError
from hiero.documents.job import Job
from hiero.documents.markup import declared_language, sibling_tag, xml_bytes
from hiero.documents.word_paragraphs import Paragraph
from hiero.text.languages import UNSPACED
from hiero.text.safe_xml import Element, parse_xml, read_whole, unzip

_TYPES = "[Content_Types].xml"
_KIND = re.compile(
    r"(?:wordprocessingml|ms-word)\.(?:(header|footer|footnotes|endnotes|comments|styles)|.*\.main)\+xml"
)
_OTHER_TEXT = re.compile(r"drawingml\.(chart|diagramData)\+xml")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


def _parts(job: Job, members: dict[str, bytes]) -> dict[str, str]:
    """The kind of each member that is to be changed, the body first."""
    types = parse_xml(members[_TYPES], f"{job.path}/{_TYPES}").getroot() if _TYPES in members else etree.Element("none")
    named = {
        entry.get("PartName", "").lstrip("/").lower(): entry.get("ContentType", "") for entry in types.iter("{*}*")
    }
    by_suffix = {f".{entry.get('Extension')}": entry.get("ContentType", "") for entry in types.iter("{*}Default")}
    if "word/document.xml" in members:
        named.setdefault("word/document.xml", by_suffix.get(".xml", ""))
    kinds = {name: match[1] or "body" for name in members if (match := _KIND.search(named.get(name.lower(), "")))}
    if "body" not in kinds.values():
        raise InputError(job.path, None, "this is not a Word document", "Save it as .docx")
    if any(map(_OTHER_TEXT.search, named.values())):
        job.note("The text of charts and SmartArt is not translated.")
    return dict(sorted(kinds.items(), key=lambda item: item[1] != "body"))


def _set_language(root: Element, job: Job) -> None:
    """For the spelling checker. The hint would give English quotation marks a Chinese font."""
    if job.target_language in UNSPACED:
        for setting in root.iter(sibling_tag(root, "lang")):
            setting.set(sibling_tag(root, "eastAsia"), "ja-JP" if job.target_language == "ja" else "zh-CN")
        return
    for setting in root.iter(sibling_tag(root, "lang")):
        if declared_language(setting.get(sibling_tag(root, "val"))) == job.source_language:
            setting.set(sibling_tag(root, "val"), job.target_language)
    for fonts in root.iter(sibling_tag(root, "rFonts")):
        fonts.attrib.pop(sibling_tag(root, "hint"), None)


def translate_docx(job: Job) -> Iterator[bytes]:
    data = read_whole(job.path)
    if data.startswith(_OLD_OFFICE):
        raise InputError(job.path, None, "this is an old .doc file, or has a password", "Save it as a plain .docx")
    members = unzip(data, job.path)
    kinds = _parts(job, members)
    trees = {name: parse_xml(members[name], f"{job.path}/{name}") for name in kinds}
    paragraphs = [
        Paragraph(element, f"paragraph {number}" if kinds[name] == "body" else f"{kinds[name]}, paragraph {number}")
        for name, tree in trees.items()
        for number, element in enumerate(tree.iter(sibling_tag(tree.getroot(), "p")), 1)
    ]
    translations = list(job.translate([paragraph.passage for paragraph in paragraphs]))
    for paragraph, translated in zip(paragraphs, translations, strict=True):
        if translated.changed:
            paragraph.write(translated.content)
    if any(tree.find(".//{*}delText") is not None for tree in trees.values()):
        job.note("Text that a tracked change deletes is not translated.")
    for name, tree in trees.items():
        _set_language(tree.getroot(), job)
        members[name] = xml_bytes(tree)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():  # with no date, so that the same input gives the same bytes
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    yield packed.getvalue()
