"""Words back to raw text: case, the shape of punctuation, and spaces, all by the votes of the inputs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hiero.combine.outputs import END, START, Outputs
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import SENTENCE_START
from hiero.text.normalize import tidy
from hiero.text.spacing import Spacer

_ENDS = frozenset({SENTENCE_START, ".", "!", "?"})
_OPENINGS = _ENDS | {"“", "‘", ":"}  # a capital after one of these says little about the word itself
_NEIGHBOUR = 3.0  # how many times more a vote counts, for each side on which the system has the same word
_RARE = 0.1
_ATTACHED = re.compile(r"\S[,.:;?!，。、](?!\d)")
_SAMPLE = 500  # lines

Sighting = tuple[float, int, int, str]  # the system's weight, the words before and after, and the form


def reliabilities(outputs: Outputs, reference: Ragged) -> list[float]:
    """A weight for each system, by how seldom it spells a word otherwise than the reference, which is in forms."""
    words, wrong, shared = outputs.word_of_form, np.ones(outputs.systems), np.full(outputs.systems, 50.0)
    for row, line in enumerate(outputs.spelt):
        forms = set(reference[row // outputs.systems].tolist())
        wanted = {words[form] for form in forms}
        judged = [form in forms for form in line.tolist() if words[form] in wanted]
        shared[row % outputs.systems] += len(judged)
        wrong[row % outputs.systems] += judged.count(False)
    return (shared / wrong / (shared / wrong).max()).tolist()


def _lacking(counts: Sequence[int]) -> list[bool]:
    """Which systems have next to none of something that the others have."""
    return [count < _RARE * np.median([count for count in counts if count] or [0]) for count in counts]


class Speller:
    def __init__(self, outputs: Outputs, weights: Sequence[float]) -> None:
        self._outputs, self._weights, self._words = outputs, weights, list(outputs.words)
        samples = ["\n".join([*filter(None, lines)][:_SAMPLE]) for lines in outputs.texts]
        self._is_lowercased = _lacking([sum(map(str.isupper, sample)) for sample in samples])
        self._is_tokenised = _lacking([len(_ATTACHED.findall(sample)) for sample in samples])
        words = [self._words[word] for word in outputs.word_of_form]
        spaced = [form[0] == " " for form in outputs.forms]
        raw = outputs.spelt.select(~np.tile(self._is_tokenised, len(outputs)))
        self._spacer = Spacer.train(outputs.cutter.language, raw, words, spaced)
        opens = np.roll(np.array([word in _OPENINGS for word in words], bool)[outputs.spelt.values], 1)
        opens[outputs.spelt.offsets[:-1][outputs.spelt.lengths > 0]] = True
        counts = np.bincount(outputs.spelt.values[~opens])
        forms = np.argsort(counts)[np.count_nonzero(counts == 0) :].tolist()
        self._usual = {outputs.word_of_form[form]: outputs.forms[form].lstrip() for form in forms}  # in mid-sentence

    def _spelling(self, sightings: list[Sighting], before: int, word: int, after: int) -> str:
        votes: defaultdict[str, float] = defaultdict(float)
        # Quotes must match their partners, so a sign is spelt alike wherever it stands.
        bonus = _NEIGHBOUR if self._words[word][0].isalnum() else 1
        for weight, left, right, form in sightings:
            form = form.lstrip()
            if left != before and self._words[left] in _OPENINGS and form[0].isupper():
                form, weight = self._usual.get(word, form), weight / 100
            votes[form] += weight * bonus ** ((left == before) + (right == after))
        return max(votes, key=votes.__getitem__)

    def write(self, sentence: int, lines: Sequence[NDArray[np.int32]]) -> list[str]:
        """Raw text for lines that are made of the words of this sentence's translations."""
        outputs = self._outputs
        given_lines = {tidy(text[sentence]) for text in outputs.texts} - {""}
        if len(given_lines) == 1 and len(lines) == 1:  # nothing to vote on
            return [*given_lines]
        sightings: defaultdict[int, list[Sighting]] = defaultdict(list)
        spaces: defaultdict[tuple[int, int], float] = defaultdict(float)  # votes for, less votes against
        capitals: defaultdict[int, float] = defaultdict(float)
        for system, forms in enumerate(outputs.of(sentence, outputs.spelt)):
            weight, is_cased = self._weights[system], not self._is_lowercased[system]
            words = [START, *(outputs.word_of_form[form] for form in forms.tolist()), END]
            for place, form in enumerate(map(outputs.forms.__getitem__, forms.tolist())):
                before, word, after = words[place : place + 3]
                sightings[word].append((weight if is_cased else weight / 1000, before, after, form))
                if not self._is_tokenised[system]:
                    spaces[before, word] += weight if form[0] == " " else -weight
                if is_cased and self._words[before] in _ENDS and (letter := form.lstrip()[0]).isalpha():
                    capitals[before] += weight if letter.isupper() else -weight
        texts = []
        for line in lines:
            words, spellings = [START, *line.tolist(), END], []
            for before, word, after in zip(words, words[1:], words[2:], strict=False):
                form = self._spelling(sightings[word], before, word, after)
                if capitals[before] > 0 and form.islower() and form.replace("-", "").replace("'", "").isalpha():
                    form = form[0].title() + form[1:]
                spellings.append(form)
            given = {place: spaces[pair] > 0 for place, pair in enumerate(pairwise(words)) if spaces.get(pair)}
            texts.append(self._spacer.join([self._words[word] for word in words[1:-1]], spellings, given))
        return texts
