"""Reading users' XML and zip files without trusting them.

    tree = parse_xml(read_whole(path), path)
    for unit in stream_elements(path, "tu"): ...
    body = parse_xml(unzip(read_whole(path), path)["word/document.xml"], path)

No DTD or external entity is ever fetched. libxml2 limits how far internal entities may expand, nesting (256 levels) and
a single text (10 MB). An XML file names its own encoding.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

from lxml import etree

from hiero.core.errors import InputError
from hiero.text.files import StrPath, read_bytes

Element: TypeAlias = etree._Element

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"

MAX_UNPACKED_BYTES = 256 << 20  # of a file that is held in memory whole
MAX_STREAMED_BYTES = 16 << 30
MAX_MEMBERS = 10_000

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SAFE: dict[str, Any] = {"resolve_entities": "internal", "load_dtd": False, "no_network": True, "huge_tree": False}


def _limited(path: StrPath, limit: int) -> Iterator[bytes]:
    size = 0
    for block in read_bytes(path):
        size += len(block)
        _check_size(path, size, limit)
        yield block


def _check_size(path: StrPath, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(path, None, f"it holds more than {limit >> 20:,} MB when unpacked", "Split the file")


def read_whole(path: StrPath) -> bytes:
    """A file's content, decompressed if it is .gz or the like."""
    return b"".join(_limited(path, MAX_UNPACKED_BYTES))


@contextmanager
def _explained(path: StrPath) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        cause = re.sub(r"(, use XML_PARSE_HUGE.*|, see xmlCtxt.*)?\s*, line \d+, column \d+$", "", error.msg or "")
        remedy = "Mend it, or export it again"
        if re.match("Entity '.*' not defined", cause):
            remedy = "External entities and DTDs are never read, so write the text itself in its place"
        raise InputError(path, error.lineno or None, f"this XML cannot be read ({cause.strip()})", remedy) from None


def parse_xml(data: bytes, path: StrPath) -> etree._ElementTree:
    """The whole tree, with its comments, CDATA and DOCTYPE, fit to be written again. `path` is for messages."""
    with _explained(path):
        return etree.fromstring(data, etree.XMLParser(strip_cdata=False, **_SAFE)).getroottree()


def stream_elements(path: StrPath, *names: str) -> Iterator[Element]:
    """The elements with these names, in any namespace, in little memory: each is emptied when the next is asked for.

    An element's ancestors keep their attributes. The named elements should not hold one another.
    """
    tags = [f"{{*}}{name}" for name in names]
    parser = etree.XMLPullParser(("end",), tag=tags, remove_comments=True, remove_pis=True, **_SAFE)

    def drained(events: Iterable[Any]) -> Iterator[Element]:
        for _, element in events:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]

    with _explained(path):
        for block in _limited(path, MAX_STREAMED_BYTES):
            parser.feed(block)
            yield from drained(parser.read_events())
        parser.close()
        yield from drained(parser.read_events())


def xml_text(text: str) -> str:
    """With a space for each character that XML cannot hold."""
    return _NOT_IN_XML.sub(" ", text)


def local_name(element: Element) -> str:
    """The tag without its namespace. It is empty for a comment or a processing instruction."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def unzip(data: bytes, path: StrPath) -> dict[str, bytes]:
    """Every member of a zip file, by name and in order. Nothing is written to disk. `path` is for messages."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise InputError(path, None, f"it has more than {MAX_MEMBERS:,} parts", "Split the file")
            _check_size(path, sum(member.file_size for member in members), MAX_UNPACKED_BYTES)
            # zipfile bounds its output only for these two methods, which are also all that office files may use.
            if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
                raise NotImplementedError("an unusual compression method")
            # One byte more than was declared: enough to reach the checksum, and no room for a lie.
            return {member.filename: archive.open(member).read(member.file_size + 1) for member in members}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile and zlib have many error classes
        remedy = "Save it again in its own program, without a password"
        raise InputError(path, None, f"it cannot be unpacked ({error})", remedy) from None
