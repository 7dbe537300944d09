"""Raw text in, raw text out."""

import copy
import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, compress
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar, overload

from hiero.core.errors import DamagedFileError
from hiero.core.parallel import Item, ordered_map, thread_count
from hiero.core.scheduling import open_workers
from hiero.core.workers import SharingMap, Workers
from hiero.decode import Decoder, Translation
from hiero.grammar.lattice import Lattice
from hiero.memory.corrections import Corrections, Stamp, Update, stamp_of
from hiero.memory.recall import Recall
from hiero.memory.store import IndexedPairs, Memory
from hiero.model.folder import CORRECTIONS, MEMORY, SETTINGS, Settings
from hiero.model.result import Result
from hiero.model.system import Parts, make_decoder
from hiero.text.files import StrPath
from hiero.text.glossary import GlossarySource, read_glossaries
from hiero.text.reader import Reader
from hiero.text.spans import Span
from hiero.text.terms import Term

if TYPE_CHECKING:
    from hiero.model.updating import Updater

Answer = TypeVar("Answer")
Preparation = Callable[["Translator"], Callable[[Item], Answer]]


class _State(NamedTuple):
    """All that depends on the corrections. A line is translated with one state from start to end."""

    stamp: Stamp
    corrections: Corrections
    corpora: list[IndexedPairs]
    reader: Reader
    recall: Recall
    decoder: Decoder


def _answer_all(prepare: Preparation[Item, Answer], translator: "Translator", items: list[Item]) -> list[Answer]:
    return list(map(prepare(translator), items))


class Translator:
    """A trained model. Its tables are memory-mapped, and any number of threads may share it.

    `glossary` is a file, a dict, or a list of them; `encoding` is that of its text files. Without `memory`, no sentence
    is answered from the memory or the corrections. `threads` is for translating many lines; by default all cores are
    used. A `pop_limit` below the model's own searches less and is faster.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        glossary: GlossarySource | Iterable[GlossarySource] | None = None,
        encoding: str = "utf-8",
        memory: bool = True,
        threads: int | None = None,
        pop_limit: int | None = None,
    ) -> None:
        self.folder = folder = Path(path).absolute()
        settings = Settings.load(Path(path))
        self.settings = replace(settings, pop_limit=pop_limit or settings.pop_limit)
        self.threads, self.uses_memory = threads, memory
        self._cluster: tuple[Workers, SharingMap] | None = None
        self.parts = Parts.load(folder)
        self.text, self.index = self.parts.text, self.parts.index
        self.source_language, self.target_language = languages = self.text.source_language, self.text.target_language
        self.glossary = read_glossaries(() if glossary is None else glossary, languages, encoding)
        self.memory = Memory(folder / MEMORY) if (folder / MEMORY).exists() else None
        self._files = [stamp_of(file) for file in sorted(folder.rglob("*.bin"))]
        self._corrections_path, self._lock = folder / CORRECTIONS, threading.Lock()
        self._busy, self._busy_lock = 0, threading.Lock()
        self._last_state = self._load_state()
        if unknown := sorted(settings.weights.keys() - self.decoder.weights.keys()):
            raise DamagedFileError(folder / SETTINGS, f"the model has no feature {unknown[0]}")

    def _load_state(self) -> _State:
        stamp = stamp_of(self._corrections_path)  # first, so that a change while the file is read is seen next time
        corrections = Corrections.load(self._corrections_path, (self.source_language, self.target_language))
        corpora, added = [], None
        if self.index is not None:
            added = corrections.build_index(self.index.limits, self.text.options.entities)
            corpora = [IndexedPairs(self.index, self.memory), *([IndexedPairs(added, corrections)] if added else [])]
        terms = [*self.glossary, *corrections.terms]
        decoder = make_decoder(self.parts, self.settings, corrections=added, terms=bool(terms))
        recall = Recall(corrections.newest, self.memory, self.text.reader(self.glossary) if self.glossary else None)
        return _State(stamp, corrections, corpora, self.text.reader(terms), recall, decoder)

    @property
    def _state(self) -> _State:
        if stamp_of(self._corrections_path) != self._last_state.stamp:
            with self._lock:
                if stamp_of(self._corrections_path) != self._last_state.stamp:
                    self._last_state = self._load_state()
        return self._last_state

    @property
    def decoder(self) -> Decoder:
        return self._state.decoder

    @property
    def corpora(self) -> list[IndexedPairs]:
        """What rules are extracted from. A derivation's `Step.table` is a position in this list, if it is that low."""
        return self._state.corpora

    @property
    def fingerprint(self) -> str:
        """It changes with anything that can change a translation: the model, its corrections, the glossary."""
        facts = self._files, self.settings, self.uses_memory, self.glossary, self._state.corrections.updates
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    @overload
    def translate(self, text: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str]) -> list[str]: ...
    def translate(self, text: str | Iterable[str]) -> str | list[str]:
        """A string's translation, line for line, or a list with the translation of each string."""
        return self._translate(text) if isinstance(text, str) else list(self.stream(text))

    def stream(self, lines: Iterable[str]) -> Iterator[str]:
        """The translations in input order, each as soon as it is ready."""
        return self.map(attrgetter("_translate"), [lines] if isinstance(lines, str) else lines)

    def map(self, prepare: Preparation[Item, Answer], items: Iterable[Item]) -> Iterator[Answer]:
        """`prepare(translator)(item)` for each item, in order, on all threads or on the cluster."""
        if self._cluster is None:
            return ordered_map(prepare(self), items, self.threads, ahead=16)
        workers, run = self._cluster
        return chain.from_iterable(run(partial(_answer_all, prepare), workers.batches(items)))

    @contextmanager
    def on_cluster(self, scheduler: str) -> Iterator["Translator"]:
        """A translator that sends lists, streams and documents to a Dask cluster, whose workers can read the model."""
        shared, settings = copy.copy(self), (self.uses_memory, self.settings.pop_limit, self.glossary)
        with (
            open_workers(scheduler, self.threads, self.folder) as workers,
            workers.sharing(Translator._replica, self.folder, *settings) as run,
        ):
            shared._cluster = workers, run
            yield shared

    @classmethod
    def _replica(cls, folder: Path, memory: bool, pop_limit: int, glossary: list[Term]) -> "Translator":
        replica = cls(folder, memory=memory, pop_limit=pop_limit)
        replica.glossary = glossary
        replica._last_state = replica._load_state()
        return replica

    def _translate(self, text: str) -> str:
        if not isinstance(text, str):
            raise TypeError(f"the text to translate must be a string, not {type(text).__name__}")
        return "\n".join(self.detail(line).text for line in text.split("\n"))

    def details(self, lines: Iterable[str], *, memory: bool | None = None) -> Iterator[Result]:
        """`detail` of each line, in input order and on all threads."""
        return ordered_map(partial(self.detail, memory=memory), lines, self.threads, ahead=16)

    def detail(self, line: str, *, memory: bool | None = None) -> Result:
        """One line's translation, with where it came from. `memory` overrides the translator's own setting."""
        state = self._state
        if self.uses_memory if memory is None else memory:
            sentence, stored = state.recall.read(line, state.reader)
        else:
            sentence = state.reader.read(line)
            stored = [None] * len(sentence.plans)
        translations = self._decode(state.decoder, list(map(Lattice, sentence.pieces)))
        return Result(line, sentence, translations, stored, self.text, state.decoder, state.corpora)

    def _decode(self, decoder: Decoder, lattices: list[Lattice]) -> list[Translation]:
        """The clauses of a long claim share the threads that no other line is using."""
        with self._busy_lock:
            threads = max(min(thread_count(self.threads) - self._busy, len(lattices) // 2), 1)
            self._busy += threads
        try:
            return list(ordered_map(decoder.translate, lattices, threads))
        finally:
            with self._busy_lock:
                self._busy -= threads

    def stored_spans(self, line: str) -> list[Span]:
        """The sentences of a line that `detail` would answer from the memory or the corrections."""
        if not self.uses_memory:
            return []
        state = self._state
        sentence, stored = state.recall.read(line, state.reader)
        return list(map(sentence.raw_spans(line), compress(sentence.spans, stored)))

    @cached_property
    def _updater(self) -> "Updater":
        from hiero.model.updating import Updater

        return Updater(self.folder, self.text)

    def update(self, pairs: Iterable[Sequence[str]], origin: str = "Python") -> Update:
        """Add (source, target) corrections to the model's folder. They take effect at once, in every process."""
        return self._updater.update(pairs, origin)

    def undo(self, number: int | None = None) -> Update:
        """Take back an update, by default the last, and return it."""
        return self._updater.undo(number)

    def updates(self) -> list[Update]:
        """Those in force, oldest first."""
        return list(self._state.corrections.updates)
