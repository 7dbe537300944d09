"""A document's findings, gathered sentence by sentence, as plain data that JSON can hold."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from hiero.checks.sentences import Checked

LEAST_CERTAIN = 20
_STEM = 5  # letters
_ENDING = re.compile("(?<=...)(?:ies|(?:ing|ion|ment|e)s?|e[dn]|s|y)$")

Row = dict[str, Any]


@dataclass
class Findings:
    name: str
    error: str | None = None  # why there is no translation
    notes: list[str] = field(default_factory=list)
    sentences: dict[str, int] = field(default_factory=dict)  # by who answered: decoder, memory or correction
    negations: list[Row] = field(default_factory=list)
    omissions: list[Row] = field(default_factory=list)
    unknown_words: list[Row] = field(default_factory=list)
    varying_terms: list[Row] = field(default_factory=list)
    unused_terms: list[Row] = field(default_factory=list)
    least_certain: list[Row] = field(default_factory=list)
    unplaced_formatting: list[Row] = field(default_factory=list)
    stored: list[Row] = field(default_factory=list)

    @classmethod
    def load(cls, content: Mapping[str, Any]) -> Self:
        return cls(**content)


def _stems(rendering: str) -> set[str]:
    return {_ENDING.sub("", word)[:_STEM] for word in rendering.split()}


def _distinct(counts: Counter[str]) -> dict[str, int]:
    """Renderings that share a word are one, under the name of the most frequent: battery, batteries, battery pack."""
    groups: dict[str, int] = {}
    for rendering, count in counts.most_common():
        name = next((other for other in groups if not _stems(other).isdisjoint(_stems(rendering))), rendering)
        groups[name] = groups.get(name, 0) + count
    return groups


class Collector:
    def __init__(self, name: str) -> None:
        self._found, self._answerers = Findings(name), Counter[str]()
        self._unknown: dict[str, Row] = {}
        self._passed_over: dict[tuple[str, str], Row] = {}
        self._renderings: dict[str, Counter[str]] = defaultdict(Counter)
        self._first_places: dict[tuple[str, str], str] = {}
        self._doubtful: list[tuple[float, int, Row]] = []  # a heap, with the most certain on top
        self._seen: set[int] = set()  # a sentence that comes again is listed once

    def note(self, text: str) -> None:
        self._found.notes.append(text)

    def add_unplaced(self, place: str, texts: Iterable[str]) -> None:
        self._found.unplaced_formatting += [{"place": place, "text": text} for text in dict.fromkeys(texts)]

    def add(self, sentences: Iterable["Checked"]) -> None:
        for sentence in sentences:
            self._answerers[sentence.answered_by] += 1
            for word, written in sentence.unknown:
                row = {"word": word, "written": written, "count": 0, "place": sentence.place}
                self._unknown.setdefault(word, row)["count"] += 1
            for term, word in sentence.passed_over:
                row = {"term": term, "inside": word, "count": 0, "place": sentence.place}
                self._passed_over.setdefault((term, word), row)["count"] += 1
            for word, rendering in sentence.renderings:
                self._renderings[word.lower()][rendering] += 1
                self._first_places.setdefault((word.lower(), rendering), sentence.place)
            if hash(sentence.source) not in self._seen:
                self._seen.add(hash(sentence.source))
                self._list(sentence)

    def _list(self, sentence: "Checked") -> None:
        def row(**more: object) -> Row:
            return {"place": sentence.place, **more, "source": sentence.source, "translation": sentence.target}

        if sentence.origin:
            self._found.stored.append(row(origin=sentence.origin))
        if sentence.negation:
            self._found.negations.append(row(negation=sentence.negation))
        if sentence.omitted:
            self._found.omissions.append(row(words=list(dict.fromkeys(sentence.omitted))))
        if sentence.confidence < 1:
            entry = -sentence.confidence, -len(self._seen), row(confidence=round(sentence.confidence, 3))
            (heapq.heappush if len(self._doubtful) < LEAST_CERTAIN else heapq.heappushpop)(self._doubtful, entry)

    def findings(self) -> Findings:
        found = self._found
        found.sentences = dict(self._answerers)
        found.unknown_words = sorted(self._unknown.values(), key=lambda row: -row["count"])
        found.unused_terms = list(self._passed_over.values())
        found.least_certain = [row for *_, row in sorted(self._doubtful, reverse=True)]
        found.varying_terms = [
            {
                "term": word,
                "translations": [
                    {"text": text, "count": count, "place": self._first_places[word, text]}
                    for text, count in groups.items()
                ],
            }
            for word, counts in sorted(self._renderings.items(), key=lambda item: -item[1].total())
            if len(groups := _distinct(counts)) > 1
        ]
        return found
