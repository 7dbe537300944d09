"""Putting placeholders in the place of entities, and making the two sides of a training pair agree on them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hiero.text.entities.amounts import with_english_bound
from hiero.text.entities.dates import DATE_LANGUAGES
from hiero.text.entities.entity import Entity
from hiero.text.entities.numerals import CARDINALS, ORDINALS
from hiero.text.entities.recogniser import Recogniser
from hiero.text.entities.render import BOUND_LANGUAGES, LARGEST_SPELLED, small_value, spell
from hiero.text.languages import UNSPACED
from hiero.text.normalize import PLACEHOLDER
from hiero.text.tokenizer import Tokenizer, has_cjk, mark_roles

# Words that follow a placeholder and ask for a style: 3rd, 1960s. Unlike placeholders, rules may add or drop them.
SUFFIXES = {"$TH": "TH", "$S": "S"}
# The decoder does not see these. A reference sign is put back after its noun, and a bound is said with its number.
HIDDEN_KINDS = ("sign", "label", "bound")

_NAMES = {"number": "NUMBER", "year": "YEAR", "date": "DATE", "time": "TIME", "range": "RANGE", "ipc": "IPC"}
_NAMES |= {"percent": "QUANTITY", "quantity": "QUANTITY"}
# Characters and words that hold a small number without being one: 三角形 may be "three-cornered", and 双 "two".
_HINTS = ["零〇", "一壱壹单單単初元首", "二两兩双雙両弐对對", "三参叁", "四", "五", "六", "七", "八", "九", "十拾"]
_WORD_HINTS = {0: "zero", 1: "one|first|single|once|an?", 2: "second|both|twice|double"}
_SMALL_WORDS = {
    space + form: (value, words is ORDINALS)
    for words in (CARDINALS, ORDINALS)
    for value in range(3 if words is ORDINALS else 2, LARGEST_SPELLED + 1)
    for form in (words[value], words[value].title())
    for space in ("", " ")
}
_SMALL_DIGITS = {
    space + str(value) + ending: (value, bool(ending))
    for value in range(LARGEST_SPELLED + 1)
    for ending in ("", {1: "st", 2: "nd", 3: "rd"}.get(value, "th"))
    for space in ("", " ")
}
_SMALL = _SMALL_WORDS | _SMALL_DIGITS


def placeholder_name(entity: Entity) -> str:
    """Numbers up to ten each have their own, as grammar and idiom depend on them."""
    if entity.kind == "number" and not entity.bounds and (value := small_value(entity.numbers[0])) is not None:
        return f"N{value}"
    return "BOUND" if entity.bounds else _NAMES.get(entity.kind, "CODE")


def is_placeholder(word: str) -> bool:
    return len(word) > 1 and word[0] == "$" and word[1].isupper() and word not in SUFFIXES


def is_anchored(word: str) -> bool:
    """Whether a rule must not add or drop this word."""
    return is_placeholder(word) or any(map(str.isdigit, word))


class Tokens(NamedTuple):
    tokens: list[str]
    places: list[int]  # of each entity: its placeholder or, if it is hidden, the token after it


def substitute(tokenizer: Tokenizer, text: str, entities: Sequence[Entity], names: Iterable[str]) -> Tokens:
    """The tokens of `text`, with a placeholder of the given name for each entity."""
    marked = mark_roles(" " + text)  # so an offset in `text` is that of the character before in `marked`
    tokens: list[str] = []
    places, done = [], 0
    for entity, name in zip(entities, names, strict=True):
        tokens += tokenizer.split_marked(marked[done : entity.start + 1])
        places.append(len(tokens))
        done = entity.end + 1
        if entity.kind in HIDDEN_KINDS:
            continue
        spelled = entity.numbers and entity.numbers[0].spelled
        tokens.append(" " * (marked[entity.start] == " ") + PLACEHOLDER + (name.lower() if spelled else name))
        if entity.suffix:
            tokens.append(PLACEHOLDER + entity.suffix)
        elif entity.kind == "year":
            tokens.append("年")
    return Tokens(tokens + tokenizer.split_marked(marked[done:]), places)


def generalise(tokenizer: Tokenizer, recogniser: Recogniser, text: str, hide: bool = True) -> list[str]:
    """The tokens of a text that has no translation to agree with. Without `hide`, signs and labels are code."""
    entities = recogniser.find(text)
    if not hide:
        entities = [replace(entity, kind="code") if entity.kind in HIDDEN_KINDS else entity for entity in entities]
    return substitute(tokenizer, text, entities, map(placeholder_name, entities)).tokens


class Pair(NamedTuple):
    source: list[str]
    target: list[str]
    partners: list[tuple[int, int]]  # the positions of placeholders that stand for the same thing
    unmatched: int  # source entities that stayed words


def _is_latin(character: str) -> bool:
    return (character.isalnum() or character == "_") and not has_cjk(character)


def _ends_of(span: Entity) -> list[Entity]:
    """The two numbers of a plain range, which the other side may have written apart."""
    first, last = span.numbers
    if first.unit or last.unit or not (span.text.startswith(first.digits) and span.text.endswith(last.digits)):
        return []
    starts = span.start, span.end - len(last.digits)
    return [
        Entity("number", start, start + len(number.digits), number.digits, (number,))
        for start, number in zip(starts, span.numbers, strict=True)
    ]


class Matcher:
    """Finds the entities of source lines, and their counterparts in translations."""

    def __init__(self, source: Tokenizer, target: Tokenizer, placeholders: bool = True) -> None:
        self._placeholders = placeholders
        self.source, self.target = source, target
        self._dates = target.language in DATE_LANGUAGES
        bounds = target.language in BOUND_LANGUAGES
        self.recogniser = Recogniser(source.language, source.segmenter, dates=self._dates, bounds=bounds)

    @cached_property
    def target_recogniser(self) -> Recogniser:
        language = self.target.language
        return Recogniser(language, self.target.segmenter, dates=self._dates, bounds=False, every_word=True)

    def _candidates(self, entity: Entity, text: str, found: list[Entity]) -> Iterable[Entity]:
        if entity.numbers or entity.moment:
            value = entity.value
            for other in found:
                if entity.bounds and self.target.language == "en" and len(other.numbers) == 1:
                    other = with_english_bound(text, other) or other
                if other.value == value:
                    yield other
            if has_cjk(entity.text) or entity.bounds or entity.text.isalpha():
                return
        # What is copied can be looked for as it stands, whatever the target's recogniser would make of it.
        for written in dict.fromkeys((entity.text, entity.text.replace(" ", ""), entity.text.replace(",", ", "))):
            start = text.find(written)
            while start >= 0:
                end = start + len(written)
                joined = _is_latin(written[0]) and _is_latin(text[start - 1 : start] if start else "")
                if not joined and not (_is_latin(written[-1]) and _is_latin(text[end : end + 1])):
                    inside = entity.numbers and any(other.start < end and start < other.end for other in found)
                    if not inside:
                        yield Entity(entity.kind if entity.kind != "year" else "number", start, end, written)
                start = text.find(written, end)

    def counterparts(self, entities: Sequence[Entity], text: str) -> dict[int, Entity]:
        """For those of a source's entities that its translation has too, their span there."""
        valued = any(entity.numbers or entity.moment for entity in entities)
        found = self.target_recogniser.find(text) if valued else []
        found += [end for entity in found if entity.kind == "range" for end in _ends_of(entity)]
        taken = bytearray(len(text))
        result: dict[int, Entity] = {}
        # The longest first, or `os` would be found in `os.path`.
        for index in sorted(
            range(len(entities)), key=lambda index: -len(entities[index].text) * (not entities[index].numbers)
        ):
            if entities[index].kind == "bound":
                continue
            for other in self._candidates(entities[index], text, found):
                if not any(taken[other.start : other.end]):
                    taken[other.start : other.end] = b"\1" * (other.end - other.start)
                    result[index] = other
                    break
        return result

    def target_tokens(
        self, entities: Sequence[Entity], text: str, name_of: Callable[[Entity], str] = placeholder_name
    ) -> tuple[list[str], dict[int, int]]:
        """The tokens of a translation, and for each matched source entity the position of its placeholder."""
        matched = sorted(self.counterparts(entities, text).items(), key=lambda item: item[1].start)
        names = (name_of(entities[index]) for index, _ in matched)
        tokens, places = substitute(self.target, text, [other for _, other in matched], names)
        return tokens, {index: place for (index, _), place in zip(matched, places, strict=True)}

    def pair(self, source_text: str, target_text: str) -> Pair:
        if not self._placeholders:
            return Pair(self.source.split(source_text), self.target.split(target_text), [], 0)
        entities = self.recogniser.find(source_text)
        if not entities:
            source, target = self.source.split(source_text), self.target.split(target_text)
            return Pair(source, self._settle_small_numbers(source_text, target), [], 0)
        target, target_places = self.target_tokens(entities, target_text)
        kept = [
            index
            for index, entity in enumerate(entities)
            if (index - 1 if entity.kind == "bound" else index) in target_places
        ]
        chosen = [entities[index] for index in kept]
        source, places = substitute(self.source, source_text, chosen, map(placeholder_name, chosen))
        partners = [
            (place, target_places[index])
            for index, place in zip(kept, places, strict=True)
            if entities[index].kind not in HIDDEN_KINDS
        ]
        return Pair(source, self._settle_small_numbers("".join(source), target), partners, len(entities) - len(kept))

    def _settle_small_numbers(self, source_text: str, target: list[str]) -> list[str]:
        """Deal with the small numbers of a translation that no source entity accounts for.

        If a source word hints at the value, the number is a word like any other. If none does, it becomes a
        placeholder with no partner, which no rule can hold.
        """
        if _SMALL.keys().isdisjoint(target):
            return target
        for place, token in enumerate(target):
            if token in _SMALL:
                value, ordinal = _SMALL[token]
                space = " " * (token[0] == " ")
                if self.source.language in UNSPACED:
                    hinted = any(character in source_text for character in _HINTS[value])
                else:
                    words = _WORD_HINTS.get(value, "(?!)")
                    hinted = self.source.language != "en" or bool(re.search(rf"\b(?:{words})\b", source_text, re.I))
                if token in _SMALL_WORDS and not hinted:
                    target[place] = f"{space}{PLACEHOLDER}n{value}"
                elif token in _SMALL_DIGITS and hinted and (word := spell(value, self.target.language, ordinal)):
                    target[place] = space + word
        return target
