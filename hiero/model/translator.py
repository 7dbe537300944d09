"""Raw text in, raw text out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import overload

from hiero.core.errors import DamagedFileError
from hiero.core.parallel import ordered_map
from hiero.grammar.lattice import Lattice
from hiero.memory.store import IndexedPairs, Memory, StoredPair
from hiero.model.folder import MEMORY, SETTINGS, Settings
from hiero.model.result import Result
from hiero.model.system import Parts, make_decoder
from hiero.text.entities.entity import Entity
from hiero.text.files import StrPath
from hiero.text.normalize import fold_width, tidy
from hiero.text.plans import Sentence, Verbatim
from hiero.text.spans import Span
from hiero.text.terms import without_idle_spaces


class Translator:
    """A trained model. Its tables are memory-mapped, and any number of threads may share it.

    `threads` is for translating many lines; by default all cores are used. A `pop_limit` below the model's own
    searches less and is faster. Without `memory`, no sentence is answered from the memory or the corrections.
    """

    def __init__(
        self, path: StrPath, *, threads: int | None = None, pop_limit: int | None = None, memory: bool = True
    ) -> None:
        folder = Path(path)
        settings = Settings.load(folder)
        self.settings = replace(settings, pop_limit=pop_limit or settings.pop_limit)
        self.threads, self.uses_memory = threads, memory
        self.memory = Memory(folder / MEMORY) if (folder / MEMORY).exists() else None
        parts = Parts.load(folder)
        self.text, self.index, self.decoder = parts.text, parts.index, make_decoder(parts, self.settings)
        self.source_language, self.target_language = self.text.source_language, self.text.target_language
        if unknown := sorted(settings.weights.keys() - self.decoder.weights.keys()):
            raise DamagedFileError(folder / SETTINGS, f"the model has no feature {unknown[0]}")

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """A string's translation, line for line, or a list with the translation of each string."""
        return self._translate(text) if isinstance(text, str) else list(self.stream(text))

    def stream(self, lines: Iterable[str]) -> Iterator[str]:
        """The translations in input order, each as soon as it is ready."""
        return ordered_map(self._translate, [lines] if isinstance(lines, str) else lines, self.threads, ahead=16)

    def _translate(self, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"the text to translate must be a string, not {type(text).__name__}")
        return "\n".join(self.detail(line).text for line in text.split("\n"))

    def details(self, lines: Iterable[str], *, memory: bool | None = None) -> Iterator[Result]:
        """`detail` of each line, in input order and on all threads."""
        return ordered_map(partial(self.detail, memory=memory), lines, self.threads, ahead=16)

    def detail(self, line: str, *, memory: bool | None = None) -> Result:
        """One line's translation, with where it came from. `memory` overrides the translator's own setting."""
        stored: list[StoredPair | None]
        recalls = self.uses_memory if memory is None else memory
        text = fold_width(tidy(line))
        if recalls and (pair := self._recall(text)):
            whole = Span(0, len(text))
            sentence, stored = Sentence(text, [[Verbatim(pair.target, whole)]], [whole], []), [pair]
        else:
            sentence = self.text.read(line)
            stored = [self._recall_plan(sentence, place) if recalls else None for place in range(len(sentence.plans))]
        translations = [self.decoder.translate(Lattice(arcs)) for arcs in sentence.pieces]
        return Result(line, sentence, translations, stored, self.text, self.decoder)

    def _recall(self, text: str) -> StoredPair | None:
        pairs = self.memory.find(without_idle_spaces(text)) if self.memory and text else []
        return pairs[0] if pairs else None

    def _recall_plan(self, sentence: Sentence, place: int) -> StoredPair | None:
        """Look a sentence up, with its paragraph or claim number and without. If it is stored, change its plan."""
        span = sentence.spans[place]
        labels = [entity for entity in sentence.entities if entity.kind == "label" and entity.start == span.start]
        choices: list[tuple[Span, list[Entity]]] = [(span, [])] if len(sentence.plans) > 1 else []
        for part, before in [*choices, *((Span(label.end, span.end), [label]) for label in labels)]:
            if pair := self._recall(part.of(sentence.text).lstrip()):
                sentence.plans[place] = [*before, Verbatim(pair.target, part)]
                return pair
        return None

    @property
    def corpora(self) -> list[IndexedPairs]:
        """What rules are extracted from. A derivation's `Step.table` is a position in this list, if it is that low."""
        return [IndexedPairs(self.index, self.memory)]
