"""Adding corrections to a model, and taking them back. Translators that have the model open see each change at once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path

from hiero.core.errors import HieroError
from hiero.corpus.pipeline import TextPipeline
from hiero.grammar import CorpusIndex
from hiero.memory.corrections import MOST_PAIRS, Corrections, Update, check_room
from hiero.memory.pairs import StoredPair, file_label
from hiero.model.folder import CORRECTIONS, INDEX, TEXT, Settings
from hiero.model.inputs import Corpus, read_corpus
from hiero.text.files import StrPath
from hiero.text.normalize import tidy

LONGEST_SIDE = 100_000  # characters


class Updater:
    """It opens only what linking needs. `Translator` has the same methods."""

    def __init__(self, model: StrPath, text: TextPipeline | None = None) -> None:
        self._folder = Path(model)
        Settings.load(self._folder)
        self._text = text or TextPipeline.load(self._folder / TEXT)
        self._path, self._languages = (
            self._folder / CORRECTIONS,
            (self._text.source_language, self._text.target_language),
        )

    @cached_property
    def _index(self) -> CorpusIndex | None:
        return CorpusIndex.load(self._folder / INDEX) if (self._folder / INDEX).exists() else None

    def update(self, pairs: Iterable[Sequence[str]], origin: str = "Python") -> Update:
        """Add (source, target) pairs as one update."""
        listed = list(islice(pairs, MOST_PAIRS + 1))
        if not all(isinstance(pair, list | tuple) and list(map(type, pair)) == [str, str] for pair in listed):
            raise HieroError("Give corrections as a list of (source, target) pairs of strings.")
        return self._add((StoredPair(a, b, f"{origin}, pair {n}") for n, (a, b) in enumerate(listed, 1)), origin)

    def update_from(self, corpus: Corpus, encoding: str = "utf-8") -> Update:
        """Add the pairs of any files that training could read, as one update."""
        parts = read_corpus(corpus, "corrections", self._languages, encoding)
        pairs = (
            StoredPair(row.source, row.target, f"{file_label(path, unit)} {row.number}")
            for path, (unit, rows) in parts
            for row in rows
        )
        return self._add(pairs, ", ".join(Path(path).name for path, _ in parts))

    def _add(self, given: Iterable[StoredPair], name: str) -> Update:
        from hiero.memory.learning import learn

        filled = (pair for pair in given if tidy(pair.source) and tidy(pair.target))
        pairs = [
            pair._replace(target=pair.target.strip().replace("\n", " ")) for pair in islice(filled, MOST_PAIRS + 1)
        ]
        check_room(len(pairs))
        if not pairs:
            raise HieroError("No pair has both a source and a translation, so there is nothing to add.")
        for pair in pairs:
            if max(len(pair.source), len(pair.target)) > LONGEST_SIDE:
                raise HieroError(f"{pair.origin} has over {LONGEST_SIDE:,} characters. Give one sentence in each pair.")
        learnt = learn(pairs, self._text, self._index)
        with Corrections.changing(self._path, self._languages) as corrections:
            return corrections.add(name, learnt)

    def undo(self, number: int | None = None) -> Update:
        """Take back an update, by default the last, and return it."""
        with Corrections.changing(self._path, self._languages) as corrections:
            return corrections.remove(number)

    def corrections(self) -> Corrections:
        return Corrections.load(self._path, self._languages)
