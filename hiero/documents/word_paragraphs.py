"""One paragraph of WordprocessingML as a passage, and back."""

from collections import Counter
from collections.abc import Iterable
from copy import deepcopy
from itertools import groupby

from lxml import etree

from hiero.documents.markup import append, sibling_tag
from hiero.documents.passage import BREAK, OBJECT, Closing, Mark, Opening, Passage, Script
from hiero.text.safe_xml import XML_SPACE, Element, local_name, xml_text
from hiero.text.tokenizer import has_cjk

_HOLDERS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "fldSimple", "sdt", "dir", "bdo")
_RANGES = {"bookmarkStart": "bookmarkEnd", "commentRangeStart": "commentRangeEnd", "permStart": "permEnd"}
_DROPPED = ("proofErr", "lastRenderedPageBreak", "softHyphen")
_BREAKS = ("tab", "ptab", "br", "cr")
_WORDS = ("oMath", "object", "sym")
_PICTURES = ("drawing", "pict", "AlternateContent")
_UNSEEN = ("lang", "noProof", "szCs", "bCs", "iCs", "kern", "snapToGrid")  # Word sets these run by run
_SCRIPTS = {"subscript": Script.SUB, "superscript": Script.SUPER}


def _attribute(element: Element, name: str) -> str | None:
    return element.get(sibling_tag(element, name))


def _is_properties(element: Element) -> bool:
    return local_name(element).endswith("Pr")


def _look(run: Element) -> tuple[object, ...]:
    """Equal for two runs whose Latin letters look the same."""
    look = []
    for setting in run.iterfind("{*}rPr/{*}*"):
        name = local_name(setting)
        unseen = ("hint", "eastAsia", "eastAsiaTheme", "cs", "cstheme") if name == "rFonts" else ()
        values = sorted(item for item in setting.attrib.items() if etree.QName(item[0]).localname not in unseen)
        if name not in _UNSEEN and (values or not unseen):
            look.append((name, *values))
    return tuple(look)


def _script(run: Element) -> Script:
    if (setting := run.find("{*}rPr/{*}vertAlign")) is not None:
        return _SCRIPTS.get(_attribute(setting, "val") or "", Script.NONE)
    return Script.NONE if run.find("{*}rPr/{*}rStyle") is None else Script.UNKNOWN


def _character(element: Element) -> str:
    """What stands for an element in the text. A floating picture or a text box is only anchored there."""
    name = local_name(element)
    if name in _PICTURES:
        floats = any(local_name(inner) in ("anchor", "txbxContent") for inner in element.iter())
        return "" if floats else OBJECT
    return BREAK if name in _BREAKS or name == "oMathPara" else OBJECT if name in _WORDS else ""


def _emptied(element: Element) -> Element:
    """A copy with its attributes and properties alone."""
    copy = element.makeelement(element.tag, dict(element.attrib))
    append(copy, [deepcopy(child) for child in element if _is_properties(child)])
    return copy


class Paragraph:
    """Reading changes nothing. The paragraphs of a text box inside it are read and written by themselves."""

    def __init__(self, element: Element, place: str) -> None:
        self._element, self.passage = element, Passage(place)
        self._runs: list[tuple[Element, int, int]] = []  # with the text that each holds
        self._homes: dict[Element, Element] = {}  # the run of each element that needs one
        self._ranges: dict[tuple[str, str | None], Mark] = {}
        self._fields: list[Mark] = []
        self._in_code = 0  # how many of the open fields are still in their instructions
        self._read(element)
        self._usual = self._mark_formatting()

    def _read(self, holder: Element) -> None:
        for child in holder:
            name = local_name(child)
            if name == "r":
                self._read_run(child)
            elif _is_properties(child) or name in _DROPPED:
                continue
            elif name in _HOLDERS and not self._in_code and child.find(".//{*}t") is not None:
                mark = self.passage.open(Mark(0, 0, child))
                self._read(next(child.iterchildren("{*}sdtContent"), child))
                self.passage.close(mark)
            else:
                self._add(child, name)

    def _read_run(self, run: Element) -> None:
        for child in run:
            name, start = local_name(child), len(self.passage.text)
            if name == "ruby" and not self._in_code:  # a reading aid is of no use in a translation
                for inner in child.iterfind("{*}rubyBase/{*}r"):
                    self._read_run(inner)
            elif name in ("t", "noBreakHyphen") and not self._in_code:
                self.passage.add_text((child.text or "").replace("\n", " ") if name == "t" else "‑")
                self._runs.append((run, start, len(self.passage.text)))
            elif name != "rPr" and name not in _DROPPED:
                self._homes[child] = run
                self._add(child, name)

    def _add(self, element: Element, name: str) -> None:
        """A field is one mark on its result, with all its instructions before it."""
        kind = _attribute(element, "fldCharType") if name == "fldChar" else None
        if self._in_code:
            self._fields[-1].before.append(element)
            self._in_code += (kind == "begin") - (kind == "end" or (kind == "separate" and self._in_code == 1))
            if kind == "end" and not self._in_code:
                self._fields.pop()
        elif kind == "begin":
            self._fields.append(self.passage.add_element(element))
            self._in_code = 1
        elif kind == "end" and self._fields:
            self.passage.close(self._fields.pop(), element)
        elif name in _RANGES:
            self._ranges[_RANGES[name], _attribute(element, "id")] = self.passage.add_element(element)
        elif name and (mark := self._ranges.pop((name, _attribute(element, "id")), None)):
            self.passage.close(mark, element)
        else:
            self.passage.add_element(element, _character(element))

    def _mark_formatting(self) -> Element | None:
        """Mark the runs that differ from the usual one, and return that: it formats the words with no source."""
        stretches = []
        for look, group in groupby(self._runs, lambda entry: _look(entry[0])):
            runs = list(group)
            stretches.append((look, runs[0][0], runs[0][1], runs[-1][2]))
        # Words of the source language count most, as digits and Latin letters often have a font of their own.
        held = [mark for mark in self.passage.marks if mark.wrapper is not None]
        weights: Counter[tuple[object, ...]] = Counter()
        for look, run, start, end in stretches:
            is_plain = _script(run) is Script.NONE and not any(m.start <= start and end <= m.end for m in held)
            weights[look] += (
                (end - start) * (2 if has_cjk(self.passage.text, start, end) else 1) * (100 if is_plain else 1)
            )
        usual = max(stretches, key=lambda stretch: weights[stretch[0]], default=None)
        for look, run, start, end in stretches:
            if usual and look != usual[0]:
                self.passage.marks.append(Mark(start, end, run, repeats=True, script=_script(run)))
        return usual[1] if usual else None

    def write(self, content: Iterable[str | Opening | Closing]) -> None:
        parents, run = [self._element], self._usual
        self._element[:] = list(self._element.iterchildren("{*}pPr"))
        for item in content:
            if isinstance(item, str):
                self._write_text(parents[-1], run, item)
            elif item.mark.repeats:  # formatting is innermost, and never overlaps
                run = item.mark.wrapper if isinstance(item, Opening) else self._usual
            elif item.mark.wrapper is None:
                self._write_elements(parents[-1], item.mark.before if isinstance(item, Opening) else item.mark.after)
            elif isinstance(item, Closing):
                parents.pop()
            else:
                parents[-1].append(holder := _emptied(item.mark.wrapper))
                if local_name(holder) == "sdt":
                    # Word would put the source text back from the data that the control is bound to.
                    etree.strip_elements(holder, "{*}dataBinding")
                    holder = etree.SubElement(holder, sibling_tag(holder, "sdtContent"))
                parents.append(holder)

    def _write_text(self, parent: Element, like: Element | None, text: str) -> None:
        assert like is not None  # text comes from some run
        parent.append(run := _emptied(like))
        etree.SubElement(run, sibling_tag(run, "t"), {XML_SPACE: "preserve"}).text = xml_text(text)

    def _write_elements(self, parent: Element, elements: list[Element]) -> None:
        for element in elements:
            if element in self._homes:
                parent.append(run := _emptied(self._homes[element]))
                append(run, [element])
            else:
                append(parent, [element])
