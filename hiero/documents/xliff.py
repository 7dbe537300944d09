"""XLIFF 1.2 and 2: filling the targets that nobody has written yet, with every inline tag of the source."""

import re
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from hiero.core.errors import InputError
from hiero.documents.job import Job
from hiero.documents.markup import declared_language, fill, has_text, sibling_tag, xml_bytes
from hiero.documents.passage import BREAK, OBJECT, Mark, Passage, Script
from hiero.text.bilingual import UNTRANSLATED_STATES, marked_segments
from hiero.text.languages import UNSPACED
from hiero.text.safe_xml import XML_LANG, XML_SPACE, Element, local_name

_OPENS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}
_STANDS_ALONE = ("x", "ph")
_SAYS = {
    Script.SUB: re.compile(r"\bsub(script)?\b", re.IGNORECASE).search,
    Script.SUPER: re.compile(r"\bsup(er(script)?)?\b", re.IGNORECASE).search,
}
_SAYS_BREAK = re.compile(r"\b(lb|br|pb|tab)\b").search


def _inherited(element: Element, name: str) -> str | None:
    return next(filter(None, (holder.get(name) for holder in (element, *element.iterancestors()))), None)


def _code(element: Element) -> str:
    """What a tag says of the markup that it stands for."""
    said = (element.get(name, "") for name in ("ctype", "subType", "disp", "dispStart", "equiv-text"))
    return " ".join([*said, (element.text or "") if local_name(element) in ("bpt", "ph") else ""])


def _script(element: Element) -> Script:
    return next((script for script, says in _SAYS.items() if says(_code(element))), Script.UNKNOWN)


class _SegmentReader:
    def __init__(self, segment: Element, place: str) -> None:
        self.passage, self._waiting = Passage(place), dict[tuple[str, str | None], Mark]()
        preserves = _inherited(segment, XML_SPACE) == "preserve"
        self._add_text = self.passage.add_text if preserves else self.passage.add_wrapped_text
        self._unsure: list[Mark] = []
        self._read(segment)
        # A placeholder before all the words is more often a bookmark than a word, unless it says what it shows.
        passage = self.passage
        lead = len(passage.text) - len(passage.text.lstrip(OBJECT))
        if lead and sum(mark.start < lead for mark in self._unsure) == lead:
            passage.text = passage.text[lead:]
            for mark in passage.marks:
                mark.start, mark.end = max(mark.start - lead, 0), max(mark.end - lead, 0)

    def _read(self, element: Element) -> None:
        self._add_text(element.text)
        for child in element:
            self._read_tag(child)
            self._add_text(child.tail)

    def _read_tag(self, tag: Element) -> None:
        name, passage = local_name(tag), self.passage
        key = name and (tag.get("startRef") or tag.get("rid") or tag.get("id"))
        if name == "mrk" and (tag.get("translate") == "no" or tag.get("mtype") == "protected"):
            passage.add_element(tag, OBJECT)
        elif name in ("g", "pc", "mrk") and has_text(tag) and tag.get("mtype") != "x-sdl-deleted":
            mark = passage.open(Mark(0, 0, tag, script=_script(tag)))
            self._read(tag)
            passage.close(mark)
        elif name in _OPENS:
            self._waiting[_OPENS[name], key] = passage.open(Mark(0, 0, before=[tag], script=_script(tag)))
        elif (name, key) in self._waiting:
            passage.close(self._waiting.pop((name, key)), tag)
        elif name in _STANDS_ALONE:
            mark = passage.add_element(tag, BREAK if _SAYS_BREAK(_code(tag)) else OBJECT)
            if not (tag.get("equiv-text") or tag.get("equiv")):
                self._unsure.append(mark)
        else:
            passage.add_element(tag)


def _copied(source: Element, old: Element | None) -> Element:
    """A target with the source's content, and the attributes of the old one."""
    target = deepcopy(source)
    target.tag = sibling_tag(source, "target")
    target.attrib.pop(XML_LANG, None)
    if old is None:
        previous = source.getprevious()
        source.addnext(target)
        source.tail = previous.tail if previous is not None else next(source.iterancestors()).text
    else:
        target.attrib.update(old.attrib)
        target.tail = old.tail
        next(old.iterancestors()).replace(old, target)
    return target


def _is_written(target: Element, source: Element) -> bool:
    """Many tools start a target as a copy of the source."""
    return has_text(target) and "".join(target.itertext()).split() != "".join(source.itertext()).split()


def _open_targets(unit: Element) -> Iterator[Element]:
    """The elements to translate in a unit of XLIFF 1.2 or a segment of XLIFF 2. Each is given the source's content."""
    source, cut, target = (unit.find(f"{{*}}{name}") for name in ("source", "seg-source", "target"))
    if source is None or not has_text(source) or _inherited(unit, "translate") == "no":
        return
    sources = {} if cut is None else marked_segments(cut)
    state = unit.get("state") or (None if target is None else target.get("state"))
    is_settled = unit.get("approved") == "yes" or state in ("translated", "reviewed", "signed-off", "final")
    if target is not None and has_text(target) and is_settled:
        return
    if target is None or state in UNTRANSLATED_STATES or not _is_written(target, source):
        fresh = _copied(cut if cut is not None and (sources or target is None) else source, target)
        yield from marked_segments(fresh).values() if sources else [fresh]
        return
    for name, segment in marked_segments(target).items():
        if name in sources and not _is_written(segment, sources[name]):
            copy = deepcopy(sources[name])
            segment.text, segment[:] = copy.text, list(copy)
            yield segment


def _check_languages(job: Job, root: Element) -> None:
    names = ("srcLang", "trgLang") if root.get("srcLang") else ("source-language", "target-language")
    for holder in [root] if root.get("srcLang") else root.iterchildren("{*}file"):
        source, target = (declared_language(holder.get(name)) for name in names)
        if source not in (None, job.source_language) or target not in (None, job.target_language):
            ours = f"the model is for {job.source_language} to {job.target_language}"
            problem = f"it asks for {source or 'any language'} to {target or 'any language'}, and {ours}"
            raise InputError(job.path, holder.sourceline, problem, "Use another model, or mend the file's languages")
        if target is None:
            holder.set(names[1], job.target_language)


def _set_state(element: Element, stored: bool) -> None:
    target = next(holder for holder in (element, *element.iterancestors()) if local_name(holder) == "target")
    if local_name(segment := next(target.iterancestors())) == "segment":
        segment.attrib.update({"state": "translated", "subState": "hiero:memory" if stored else "hiero:mt"})
    else:
        is_memory = stored and target.get("state-qualifier") != "mt-suggestion"
        qualifier = "leveraged-tm" if is_memory else "mt-suggestion"
        target.attrib.update({"state": "needs-review-translation", "state-qualifier": qualifier})


def _space_from_next(element: Element) -> None:
    """Chinese and Japanese sentences touch, and their translations must not."""
    if local_name(element) == "mrk":
        if element.getnext() is not None and not element.tail:
            element.tail = " "
    elif local_name(segment := next(element.iterancestors())) == "segment":
        following = segment.getnext()
        if following is not None and local_name(following) == "segment" and "".join(element.itertext())[-1:].strip():
            if len(element):
                element[-1].tail = (element[-1].tail or "") + " "
            else:
                element.text = (element.text or "") + " "


def translate_xliff(job: Job, tree: etree._ElementTree) -> Iterator[bytes]:
    _check_languages(job, tree.getroot())
    units = list(tree.iter("{*}trans-unit", "{*}segment"))
    targets = [element for unit in units for element in _open_targets(unit)]
    names = (next(target.iterancestors("{*}trans-unit", "{*}unit"), target).get("id") for target in targets)
    passages = [_SegmentReader(target, f"unit {name}").passage for target, name in zip(targets, names, strict=True)]
    for target, translated in zip(targets, list(job.translate(passages)), strict=True):
        if translated.changed:
            fill(target, translated.content)
        _set_state(target, translated.stored and translated.changed)
        if job.source_language in UNSPACED and job.target_language not in UNSPACED:
            _space_from_next(target)
    if not targets:
        job.note("No unit was waiting for a translation.")
    yield xml_bytes(tree) + b"\n"
