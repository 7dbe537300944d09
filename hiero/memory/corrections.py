"""The pairs that were added to a model after training, kept in one JSON file.

A writer holds a lock and replaces the file whole, so a reader needs no lock and sees all of an update or none of it.
"""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from hiero.core.atomic import replacing
from hiero.core.errors import DamagedFileError, HieroError, InputError
from hiero.core.ragged import Ragged
from hiero.corpus.parallel import ParallelCorpus
from hiero.corpus.vocabulary import Vocabulary
from hiero.grammar import CorpusIndex, Limits
from hiero.memory.pairs import StoredPair
from hiero.text.placeholders import is_anchored
from hiero.text.terms import Term, text_key

MOST_PAIRS = 50_000  # their index is read in full, and built whenever the model is opened

_FORMAT, _VERSION = "hiero corrections", 1

Stamp = tuple[int, int, int] | None


class Clause(NamedTuple):
    """A row of the index: look-up forms with spaces between them, and their links."""

    source: str
    target: str
    links: list[tuple[int, int]]


class Correction(NamedTuple):
    source: str
    target: str
    origin: str
    clauses: list[Clause]  # none if cleaning would have left the pair out
    terms: list[tuple[str, str]]  # that it taught


class Update(NamedTuple):
    number: int  # from 1, and never used twice
    time: str  # in UTC
    name: str  # of the files that it came from
    corrections: list[Correction]


def stamp_of(path: Path) -> Stamp:
    """It changes whenever the file is replaced."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _typed(values: Sequence[Any], *kinds: type) -> Sequence[Any]:
    if tuple(map(type, values)) != kinds:
        raise TypeError
    return values


def _correction(fields: Sequence[Any]) -> Correction:
    source, target, origin, clauses, terms = _typed(fields, str, str, str, list, list)
    clauses = [Clause(*_typed(clause, str, str, list)) for clause in clauses]
    return Correction(source, target, origin, clauses, [tuple(_typed(term, str, str)) for term in terms])


class Corrections:
    """What the file held at one moment."""

    def __init__(self, path: Path, languages: Sequence[str], updates: list[Update], last_number: int) -> None:
        self.path, self.languages, self.updates, self.last_number = path, list(languages), updates, last_number

    @classmethod
    def load(cls, path: Path, languages: Sequence[str]) -> Self:
        try:
            content = json.loads(path.read_bytes())
            names = ("format", "version", "languages", "updates", "last_number")
            _, version, theirs, listed, last = _typed([content[name] for name in names], str, int, list, list, int)
            if version > _VERSION:
                raise InputError(path, None, "a newer Hiero wrote these corrections", "Upgrade Hiero")
            heads = (_typed(update, int, str, str, list) for update in listed)
            updates = [Update(number, time, name, list(map(_correction, pairs))) for number, time, name, pairs in heads]
        except FileNotFoundError:
            return cls(path, languages, [], 0)
        except (ValueError, TypeError, KeyError, RecursionError):
            raise DamagedFileError(path, "it is not the JSON of corrections") from None
        if theirs != list(languages):
            raise InputError(path, None, "these corrections are for other languages", "Move the file out of the model")
        return cls(path, languages, updates, last)

    @classmethod
    @contextmanager
    def changing(cls, path: Path, languages: Sequence[str]) -> Iterator[Self]:
        """The current corrections, for `add` and `remove`. They are saved if the block succeeds."""
        from filelock import FileLock

        with FileLock(path.with_suffix(".lock")):
            corrections = cls.load(path, languages)
            yield corrections
            content = {"format": _FORMAT, "version": _VERSION, "languages": corrections.languages}
            content |= {"last_number": corrections.last_number, "updates": corrections.updates}
            with replacing(path) as partial, partial.open("wb") as file:
                file.write(json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())  # people's work is in it

    def add(self, name: str, corrections: list[Correction]) -> Update:
        check_room(len(corrections) + sum(len(update.corrections) for update in self.updates))
        self.last_number += 1
        self.updates.append(
            Update(self.last_number, datetime.now(UTC).isoformat(timespec="seconds"), name, corrections)
        )
        return self.updates[-1]

    def remove(self, number: int | None) -> Update:
        """By default the last update."""
        found = [update for update in self.updates if number in (None, update.number)]
        if not found:
            missing = "no update to take back" if number is None else f"no update {number}"
            raise HieroError(f"The model has {missing}. See its updates with: hiero update MODEL --list")
        self.updates.remove(found[-1])
        return found[-1]

    @cached_property
    def newest(self) -> dict[str, StoredPair]:
        """The correction in force for each source, by its `text_key`."""
        return {key: pair for key, (pair, _) in self._in_force.items()}

    @cached_property
    def _in_force(self) -> dict[str, tuple[StoredPair, Correction]]:
        found: dict[str, tuple[StoredPair, Correction]] = {}
        for update in self.updates:
            for entry in update.corrections:
                found.pop(key := text_key(entry.source), None)  # so that the order is that of age
                pair = StoredPair(entry.source, entry.target, f"update {update.number}: {entry.origin}", True)
                found[key] = pair, entry
        return found

    @cached_property
    def _rows(self) -> list[tuple[StoredPair, Clause]]:
        return [(pair, clause) for pair, entry in self._in_force.values() for clause in entry.clauses]

    def behind_row(self, row: int) -> StoredPair:
        return self._rows[row][0]

    @property
    def terms(self) -> list[Term]:
        """Each with its newest translation."""
        taught = {text_key(term[0]): term for _, entry in self._in_force.values() for term in entry.terms}
        return [Term(source, (target,), learnt=True) for source, target in taught.values() if target.strip()]

    def build_index(self, limits: Limits, anchors_entities: bool) -> CorpusIndex | None:
        if not self._rows:
            return None
        clauses = [clause for _, clause in self._rows]
        try:
            corpus = coded_corpus([clause.source for clause in clauses], [clause.target for clause in clauses])
            links = Ragged.from_rows((clause.links for clause in clauses), 2)
            anchored = filter(is_anchored, [*corpus.source_words, *corpus.target_words] if anchors_entities else ())
            return CorpusIndex.build(corpus, links, limits, anchored=anchored, threads=1)
        except (ValueError, TypeError, OverflowError, HieroError):
            raise DamagedFileError(self.path, "its links do not fit its sentences") from None


def coded_corpus(sources: Sequence[str], targets: Sequence[str]) -> ParallelCorpus:
    words = Vocabulary(), Vocabulary()
    source, target = (ids.encode("\n".join([*rows, ""])) for ids, rows in zip(words, (sources, targets), strict=True))
    if not len(source) == len(target) == len(sources):
        raise ValueError("a row holds a line feed")
    return ParallelCorpus(source, target, *words)


def check_room(pairs: int) -> None:
    if pairs > MOST_PAIRS:
        remedy = "Save them with hiero update --export, and train again with all the files"
        raise HieroError(f"A model takes up to {MOST_PAIRS:,} corrections. {remedy}.")
