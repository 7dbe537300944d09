"""Raw text in, raw text out."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import overload

from hiero.core.errors import DamagedFileError
from hiero.core.parallel import ordered_map
from hiero.grammar.lattice import Lattice
from hiero.model.folder import SETTINGS, Settings
from hiero.model.system import Parts, make_decoder
from hiero.text.files import StrPath


class Translator:
    """A trained model. Its tables are memory-mapped, and any number of threads may share it.

    `threads` is for translating many lines; by default all cores are used. A `pop_limit` below the model's own
    searches less and is faster.
    """

    def __init__(self, path: StrPath, *, threads: int | None = None, pop_limit: int | None = None) -> None:
        folder = Path(path)
        settings = Settings.load(folder)
        self.settings = replace(settings, pop_limit=pop_limit or settings.pop_limit)
        self.threads = threads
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
        return "\n".join(map(self._translate_line, text.split("\n")))

    def _translate_line(self, line: str) -> str:
        sentence = self.text.read(line)
        return self.text.write(sentence, [self.decoder.translate(Lattice(piece)) for piece in sentence.pieces])
