"""The best translations of one sentence: the decoder lists paths through its networks, which are then scored exactly.

The search credits an n-gram each time that it occurs. The exact score, like BLEU, credits only as many occurrences as
the reference is likely to have.
"""

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from align.bitext import recoded
from hiero.combine.guard import Guard
from hiero.combine.ngrams import ORDER, GainScorer, SentenceNgrams
from hiero.combine.outputs import END, START, Outputs, with_markers
from hiero.combine.slots import SlotRules
from hiero.core.ragged import Ragged, offsets_of
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode import Decoder, NBest, RuleTable, System
from hiero.decode.builtin_rules import GlueRules
from hiero.decode.decoder import MAX_INPUT_WORDS
from hiero.decode.feature import Scorer
from hiero.decode.features import Feature, NgramFeature
from hiero.decode.system import WordPenalty
from hiero.grammar.lattice import Lattice
from hiero.lm import LanguageModel

MATCHES = tuple(f"Matches{order}" for order in range(1, ORDER + 1))
WORDS, SCALED_WORDS, DISTANCE = "Words", "ScaledWords", "Distance"
INPUT_MODEL, TEXT_MODEL = "InputModel", "LanguageModel"

PATHS = 50  # that are scored exactly

_POP_LIMIT = 10
_GLUE = RuleTable(GlueRules(["X"], ["X"], "Glue", count_first=False))


class Ranked(NamedTuple):
    """Distinct translations, best first."""

    lines: Ragged  # in the words of all the outputs
    features: NDArray[np.float64]  # in the order of the weights
    scores: NDArray[np.float64]


class _Gains(Feature):
    name = "Gains"

    def __init__(self, ngrams: SentenceNgrams, gains: NDArray[np.float32], words: Vocabulary) -> None:
        self._arguments = ngrams, gains, words

    def scorer(self) -> Scorer:
        return GainScorer(*self._arguments)


def slot_ends(networks: Ragged) -> tuple[list[int], list[int]]:
    """The nodes before and after each slot, when all the networks share their first node and their last."""
    size, filled = len(networks.values), networks.lengths > 0
    starts, ends = np.arange(size), np.arange(size) + 1
    starts[networks.offsets[:-1][filled]], ends[networks.offsets[1:][filled] - 1] = 0, size
    return starts.tolist(), ends.tolist()


class Sentence:
    """`chances` are those of the entries of `ngrams`. `models` are language models, by the names of their weights."""

    def __init__(
        self,
        outputs: Outputs,
        number: int,
        networks: Ragged,
        ngrams: SentenceNgrams,
        chances: NDArray[np.float32],
        models: Mapping[str, LanguageModel],
    ) -> None:
        lines = outputs.of(number)
        self.number, self.networks, self.voters = number, networks, lines.lengths > 0
        self.inputs, self.words, self._ngrams = lines.select(self.voters), outputs.words, ngrams
        # The decoder is given this sentence's words alone: `_ids` leads from its ids to those of the outputs.
        self._ids = np.union1d([START, END], lines.values).astype(np.int32)
        self._own_words, self._numbers = Vocabulary(outputs.words.decode(self._ids)), outputs.cutter.numbers
        self._chances = chances[:, None] * (ngrams.entries["order"][:, None] == np.arange(1, ORDER + 1))
        self._models, size = models, max(len(self.inputs.values) + len(self.inputs), 1)
        self._density = ngrams.totals(with_markers(self.inputs), self._chances).sum() / size
        # A model's score counts above that of an average word, so that its weight has no say in the length.
        self._usual = {name: self._model_scores(name, self.inputs).sum() / size for name in models}

    def _local(self, lines: Ragged) -> Ragged:
        return Ragged(self._ids.searchsorted(lines.values).astype(np.int32), lines.offsets)

    def _model_scores(self, name: str, lines: Ragged) -> NDArray[np.float64]:
        model = self._models[name]
        return model.score_sentences(recoded(self._local(lines), model.words.ids_of(self._own_words)))

    def _rules(self) -> SlotRules:
        """A word's expected matches are shared among its slots by their votes."""
        cells, entries = self.networks.values[:, self.voters], self._ngrams.entries
        same = cells[:, :, None] == cells[:, None, :]
        slots, systems = np.nonzero(same.argmax(axis=2) == np.arange(cells.shape[1]))
        choices = np.where(cells[slots, systems] < 0, -1, self._ids.searchsorted(cells[slots, systems]))
        expected = np.bincount(self._ids.searchsorted(entries["word"]), self._chances[:, 0], len(self._ids))
        per_vote = expected / np.bincount(self._local(self.inputs).values, minlength=len(self._ids)).clip(1)
        values = (np.append(per_vote, 0)[choices] * same[slots, systems].sum(axis=1)).astype(np.float32)
        rows = Ragged(choices.astype(np.int32), offsets_of(np.bincount(slots)))
        return SlotRules(rows, self._own_words, values[:, None], MATCHES[:1])

    def paths(self, weights: Mapping[str, float], count: int) -> NBest:
        """The decoder's list, for a sentence that has networks."""
        gains = self._chances @ np.array([weights[name] for name in MATCHES], np.float32)
        features: list[Feature] = [NgramFeature(model, name) for name, model in self._models.items() if weights[name]]
        features.append(_Gains(self._ngrams, gains, self.words))
        system = System([RuleTable(self._rules()), _GLUE], features, WordPenalty(WORDS, 1))
        per_word = weights[WORDS] + weights[SCALED_WORDS] * self._density
        per_word -= sum(weights[name] * usual for name, usual in self._usual.items())
        lattice = Lattice((start, end, "slot", None) for start, end in zip(*slot_ends(self.networks), strict=True))
        decoder = Decoder(system, weights={**weights, _Gains.name: 1, WORDS: per_word}, pop_limit=_POP_LIMIT)
        return decoder.nbest(lattice, count, describe=0)

    def _distances(self, lines: Ragged) -> NDArray[np.float64]:
        """The mean edit distance from the inputs. It sees word order beyond the n-grams."""
        if not len(self.networks.values):  # an empty sentence, or one so long that this would be slow
            return np.zeros(len(lines))
        found, given = ([row.tolist() for row in rows] for rows in (lines, self.inputs))
        return cdist(found, given, scorer=Levenshtein.distance).mean(axis=1)

    def _features(self, lines: Ragged, names: Sequence[str]) -> NDArray[np.float64]:
        lengths = lines.lengths
        columns = dict(zip(MATCHES, self._ngrams.totals(with_markers(lines), self._chances).T, strict=True))
        columns |= {WORDS: lengths, SCALED_WORDS: lengths * self._density, DISTANCE: self._distances(lines)}
        columns |= {name: self._model_scores(name, lines) - usual * lengths for name, usual in self._usual.items()}
        return np.column_stack([columns.get(name, np.zeros(len(lines))) for name in names])

    def rank(self, weights: Mapping[str, float], count: int = PATHS) -> Ranked:
        """The inputs themselves, and those of the best `count` paths that are allowed."""
        texts = [" ".join(self.words.decode(line)) for line in self.inputs] or [""]
        if 0 < len(self.networks.values) <= MAX_INPUT_WORDS:
            paths = self.paths(weights, count).texts
            guard = Guard(self._local(self.inputs), list(self._own_words), self._numbers)
            texts += compress(paths, guard.allows(self._own_words.encode("\n".join([*paths, ""]), grow=False)))
        lines = self.words.encode("\n".join([*dict.fromkeys(texts), ""]), grow=False)
        features = self._features(lines, list(weights))
        scores = features @ np.array([*weights.values()])
        order = np.argsort(-scores.round(6), kind="stable")  # a tie goes to an input
        return Ranked(lines.select(order), features[order], scores[order])
