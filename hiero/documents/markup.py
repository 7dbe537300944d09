"""What the XML formats share: writing translated content into an element, and the file."""

from collections.abc import Iterable

from lxml import etree

from hiero.core.errors import HieroError
from hiero.documents.passage import Closing, Opening
from hiero.text.languages import language_code
from hiero.text.safe_xml import Element, xml_text


def declared_language(name: str | None) -> str | None:
    """None if the name is missing, or is no language."""
    try:
        code = language_code(name or "")
    except HieroError:
        return None
    return None if code in ("und", "mul") else code


def has_text(element: Element) -> bool:
    return any(text.strip() for text in element.itertext(etree.Element))


def sibling_tag(element: Element, name: str) -> str:
    """A tag in the element's namespace."""
    return etree.QName(etree.QName(element).namespace, name).text


def empty(element: Element) -> None:
    element.text = None
    del element[:]


def append(parent: Element, elements: Iterable[Element]) -> None:
    """Move elements without the text after them."""
    for element in elements:
        element.tail = None
        parent.append(element)


def fill(element: Element, content: Iterable[str | Opening | Closing]) -> None:
    """Replace the element's mixed content."""
    empty(element)
    for item in content:
        if isinstance(item, str):
            if (last := next(element.iterchildren(reversed=True), None)) is not None:
                last.tail = (last.tail or "") + xml_text(item)
            else:
                element.text = (element.text or "") + xml_text(item)
        elif isinstance(item, Opening):
            append(element, item.mark.before)
            if (wrapper := item.mark.wrapper) is not None:
                element = etree.SubElement(element, wrapper.tag, dict(wrapper.attrib))
        else:
            if item.mark.wrapper is not None:
                element = next(element.iterancestors())
            append(element, item.mark.after)


def xml_bytes(tree: etree._ElementTree) -> bytes:
    return etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=tree.docinfo.standalone or None)
