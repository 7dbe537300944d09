"""Reading and writing ARPA files.

ARPA spells its markers `<s>`, `</s>` and `<unk>` (or `<UNK>`). A word of the text that is spelt like one, after any
number of backslashes, is written with one backslash more. All other words are written as they are.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hiero.core.errors import HieroError, InputError
from hiero.core.parallel import ordered_map, shards
from hiero.core.progress import Progress, silent
from hiero.corpus.vocabulary import UNKNOWN_WORD, Vocabulary
from hiero.lm.arpa_lines import LineParser, Parsed, format_ngrams
from hiero.lm.counting import NgramIndex, gather
from hiero.lm.ngrams import END, START, Level, Ngrams
from hiero.lm.table import MARKERS, MAX_NGRAMS, MAX_ORDER
from hiero.text.files import StrPath, check_block, open_output, read_unchecked_blocks

MISSING_UNKNOWN_SCORE = -100  # as in KenLM
MAX_COMMENT_LINES = 10_000

_MARKER_OF = {marker.strip(): marker for marker in MARKERS}
_LIKE_MARKER = re.compile(r"\\*(<s>|</s>|<unk>|<UNK>)")
_ONE_FIELD = re.compile(r"[^ \t\r\n]+")
_COUNT_LINE = re.compile(r"ngram\s+([0-9]{1,18})\s*=\s*([0-9]{1,18})")
_NEXT_LINE = re.compile(rb"\s*(.*)\n")
_LINES_AT_ONCE = 1 << 15


def arpa_spelling(word: str) -> str:
    """How a word or marker is written in an ARPA file."""
    if word in MARKERS:
        return word.strip()
    if not _ONE_FIELD.fullmatch(word):
        raise HieroError(f"The word {word!r} is empty or holds white space, which ARPA cannot store. Pack the model.")
    return "\\" + word if _LIKE_MARKER.fullmatch(word) else word


def _word(spelling: str) -> str:
    return _MARKER_OF.get(spelling) or (spelling.removeprefix("\\") if _LIKE_MARKER.fullmatch(spelling) else spelling)


def write_arpa(ngrams: Ngrams, path: StrPath | None, threads: int | None = None, progress: Progress = silent) -> None:
    spellings = Vocabulary(map(arpa_spelling, ngrams.words))

    def lines(length: int, shard: range) -> bytes:
        level, part = ngrams.levels[length - 1], slice(shard.start, shard.stop)
        words, rows = np.empty((length, len(shard)), np.int32), np.arange(shard.start, shard.stop, dtype=np.int32)
        for place in reversed(range(length)):
            words[place], rows = ngrams.levels[place].words.take(rows), ngrams.levels[place].prefixes.take(rows)
        return format_ngrams(words, level.probabilities[part], level.backoffs[part], spellings)

    with open_output(path) as file:
        file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(ngrams.counts, 1)))
        for length, count in enumerate(ngrams.counts, 1):
            file.write(b"\n\\%d-grams:\n" % length)
            for text in ordered_map(partial(lines, length), shards(count, _LINES_AT_ONCE), threads):
                file.write(text)
            progress(sum(ngrams.counts[:length]), sum(ngrams.counts))
        file.write(b"\n\\end\\\n")


class _Cursor:
    """A place in an ARPA file. It knows the file's parts, and nothing of what they mean."""

    def __init__(self, path: StrPath, encoding: str) -> None:
        self.path, self.line = path, 0  # the last line that was read
        self._encoding, self._blocks = encoding, read_unchecked_blocks(path, encoding, lambda: self.line + 1)
        self._block, self._offset = b"", 0
        self.parser = LineParser()

    def error(self, problem: str, remedy: str, line: int | None = None) -> InputError:
        return InputError(self.path, line or self.line or None, problem, remedy)

    def _has_more(self) -> bool:
        if self._offset == len(self._block):
            self._block, self._offset = next(self._blocks, b""), 0
        return bool(self._block)

    def _check_text(self, end: int) -> None:
        check_block(self.path, self._encoding, self.line + 1, self._block[self._offset : end])

    def next_line(self) -> str:
        """The next line that is not blank, stripped and in lower case, or nothing at the end of the file."""
        while self._has_more():
            match = _NEXT_LINE.match(self._block, self._offset)
            assert match, "every block ends in a line feed"
            self._check_text(match.end())
            self.line, self._offset = self.line + match[0].count(b"\n"), match.end()
            if text := match[1].decode().strip():
                return text.lower()
        return ""

    def expect(self, heading: str, found: str) -> None:
        if not found:
            raise self.error(f"the file ends before {heading}", "Check that the file is whole")
        if found != heading:
            raise self.error(f"expected {heading} but found {found[:60]}", "Make the sections fit the header's counts")

    def read_counts(self) -> list[int]:
        """Read up to the heading of the unigrams. Comments of any kind may come before the header."""
        while (text := self.next_line()) != "\\data\\":
            if text == "iarpa":
                raise self.error("this is IRSTLM's intermediate format", "Convert it with compile-lm --text=yes")
            if not text or self.line > MAX_COMMENT_LINES:
                problem = "no \\data\\ line comes near the top, so this is not an ARPA file"
                raise self.error(problem, "Give an ARPA or packed model, such as `hiero lm build` makes from text", 1)
        counts: list[int] = []
        while (text := self.next_line()) and not (counts and text.startswith("\\")):
            match = _COUNT_LINE.fullmatch(text)
            if not match or int(match[1]) != len(counts) + 1:
                raise self.error(f"expected ngram {len(counts) + 1}=COUNT but found {text[:60]}", "Mend the header")
            counts.append(int(match[2]))
            if len(counts) > MAX_ORDER or sum(counts) > MAX_NGRAMS:
                problem = f"the model is past the limit of order {MAX_ORDER} and {MAX_NGRAMS:,} n-grams"
                raise self.error(problem, "Prune it, or use a lower order")
        self.expect("\\1-grams:", text)
        return counts

    def read_section(self, length: int, counts: list[int]) -> Iterator[Parsed]:
        """Yield runs of n-grams, with their line numbers, and then read the next heading."""
        count, promised, is_top = 0, counts[length - 1], length == len(counts)
        while self._has_more():
            run = self.parser.parse(self._block, self._offset, length)
            if length == 1 or run.fault:  # any other line that parses holds only numbers and the unigrams' words
                self._check_text(self._block.find(b"\n", run.end) + 1 or run.end)
            run.lines[:] += self.line + 1
            self.line, self._offset = self.line + run.line_count, run.end
            if is_top and run.backoffs.any():
                problem = f"a {length}-gram has a backoff weight, though the header names no higher order"
                raise self.error(problem, "Remove the weight", int(run.lines[run.backoffs.nonzero()[0][0]]))
            yield run
            count += len(run.lines)
            if run.fault:
                raise self.error(*run.fault, self.line + 1)
            if self._offset < len(self._block):
                break
        self.expect("\\end\\" if is_top else f"\\{length + 1}-grams:", self.next_line())
        if count != promised:
            problem = f"the {length}-grams end here after {count:,}, but the header promises {promised:,}"
            raise self.error(problem, "Restore the missing lines, or correct the header")

    def check_new(self, run: Parsed, rows: NDArray[np.int32], known: int) -> None:
        """Refuse a run unless each n-gram got the next row after the `known` ones."""
        repeats = np.flatnonzero(rows != np.arange(known, known + len(rows)))
        if len(repeats):
            line = int(run.lines[repeats[0]])
            raise self.error(f"this {len(run.words)}-gram is listed twice", "Remove one of the two lines", line)


@dataclass
class _GrowingLevel:
    """The n-grams of one length from 2 up: those in the file, then any that pruning left out but longer ones need."""

    index: NgramIndex
    shorter: "_GrowingLevel | None"
    suffixes: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    probabilities: list[NDArray[np.float32]] = field(default_factory=list)
    backoffs: list[NDArray[np.float32]] = field(default_factory=list)

    def add(self, words: NDArray[np.int32]) -> NDArray[np.int32]:
        """The rows of these n-grams. Their prefixes are added too."""
        return self.index.add(self.shorter.add(words[:-1]) if self.shorter else words[0], words[-1])

    def link_suffixes(self) -> None:
        """Find the suffix of each n-gram that has none yet, adding it if need be."""
        new = slice(len(self.suffixes), None)
        suffixes = self.index.words[new]
        if not len(suffixes):
            return
        if self.shorter:
            self.shorter.link_suffixes()
            suffixes = self.shorter.index.add(gather(self.shorter.suffixes, self.index.prefixes[new]), suffixes)
            self.shorter.link_suffixes()
        self.suffixes = np.concatenate((self.suffixes, suffixes)) if len(self.suffixes) else suffixes

    def finish(self, shorter: Level) -> Level:
        """An n-gram that the file lacks gets the score that backing off would give it."""
        prefixes, added = self.index.prefixes, slice(sum(map(len, self.probabilities)), None)
        backed_off = shorter.backoffs[prefixes[added]] + shorter.probabilities[self.suffixes[added]]
        probabilities = np.concatenate((*self.probabilities, backed_off))
        backoffs = np.concatenate((*self.backoffs, np.zeros_like(backed_off)))
        return Level(prefixes, self.index.words, self.suffixes, probabilities, backoffs)


def _read_unigrams(cursor: _Cursor, counts: list[int]) -> tuple[Vocabulary, Level]:
    spellings, heading, runs, known = cursor.parser.spellings, cursor.line, [], 0
    for run in cursor.read_section(1, counts):
        cursor.check_new(run, run.words[0], known)
        runs.append(run)
        known += len(run.lines)
    for marker in MARKERS[START].strip(), MARKERS[END].strip():
        if marker not in spellings:
            raise cursor.error(f"the 1-grams lack {marker}", "Build the model with sentence markers", heading)
    listed = [_word(spelling) for spelling in spellings]
    if "<UNK>" in spellings and "<unk>" not in spellings:
        listed[spellings.find("<UNK>")] = UNKNOWN_WORD
    elif "<UNK>" in spellings:  # then it is an ordinary word, and was written by a tool that has no escapes
        listed = [spelling if spelling.endswith("<UNK>") else _word(spelling) for spelling in spellings]
    words = Vocabulary(MARKERS)
    ids = np.array([words.add(word) for word in listed], np.int32)
    probabilities, backoffs = np.full(len(words), MISSING_UNKNOWN_SCORE, np.float32), np.zeros(len(words), np.float32)
    probabilities[ids] = np.concatenate([run.probabilities for run in runs])
    backoffs[ids] = np.concatenate([run.backoffs for run in runs])
    cursor.parser.number_words(ids)
    return words, Level.of_unigrams(probabilities, backoffs)


def read_arpa(path: StrPath, encoding: str = "utf-8", progress: Progress = silent) -> Ngrams:
    cursor = _Cursor(path, encoding)
    counts = cursor.read_counts()
    words, unigrams = _read_unigrams(cursor, counts)
    growing: list[_GrowingLevel] = []
    for length, count in enumerate(counts[1:], 2):
        level = _GrowingLevel(NgramIndex(count), growing[-1] if growing else None)
        for run in cursor.read_section(length, counts):
            known = len(level.index)
            cursor.check_new(run, level.add(run.words), known)
            level.probabilities.append(run.probabilities.copy())
            level.backoffs.append(run.backoffs.copy())
            progress(sum(counts[: length - 1]) + known, sum(counts))
        level.link_suffixes()
        growing.append(level)
    if cursor.next_line():
        raise cursor.error("there is text after \\end\\", "Remove it; a file holds one model")
    levels = [unigrams]
    for level in growing:
        levels.append(level.finish(levels[-1]))
    return Ngrams(words, levels)
