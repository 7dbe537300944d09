"""Learning a combiner: whom to trust, by regression, and then a few weights, by the decoder's own tuner."""

from collections.abc import Iterable
from itertools import count

import numpy as np

from hiero.combine.block import Block
from hiero.combine.confidence import Confidence
from hiero.combine.evidence import Array, Evidence
from hiero.combine.inputs import Systems, Texts, silenced
from hiero.combine.length import FEWEST_WORDS, with_length
from hiero.combine.parameters import UNTUNED_WEIGHTS, WEIGHTS, Parameters
from hiero.combine.search import MATCHES, SCALED_WORDS, TEXT_MODEL, Sentence
from hiero.combine.spelling import Speller, reliabilities
from hiero.combine.units import Cutter
from hiero.core.errors import HieroError
from hiero.core.parallel import ordered_map
from hiero.core.progress import Progress
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm import LanguageModel, estimate, pack
from hiero.tune.bleu import REFERENCE_LENGTH, bleu, sentence_statistics
from hiero.tune.length import AIM, length_ratio
from hiero.tune.metrics import METRICS
from hiero.tune.options import TuningOptions
from hiero.tune.scoring import bleu_tokeniser
from hiero.tune.tuner import Decoded, Round, best_round, tune

_FOLDS = 5
_POOR = 0.4  # of the best system's BLEU
_SHORTEST = 0.955  # of the references' length
_TEXT_ORDER = 4
_TEXT_WEIGHTS = (0.1, 0.6)  # the tuner stays near its start, and the text may suit the subject well or badly


def text_model(lines: Iterable[str], references: Texts, language: str) -> LanguageModel:
    """Without the references, since a model that knows them would be trusted too much."""
    cutter, words = Cutter(language), Vocabulary()
    hidden = {" ".join(cutter.cut(line)[1]) for reference in references for line in reference} | {""}
    cut = (" ".join(cutter.cut(line)[1]) for line in lines)
    sentences = words.encode("".join(f"{line}\n" for line in cut if line not in hidden))
    if not len(sentences):
        raise HieroError("The language model's text has nothing but references and empty lines. Give other text.")
    return pack(estimate(sentences, words, _TEXT_ORDER))


def _cross_validated(evidence: Evidence, references: list[Ragged]) -> tuple[Confidence, Array]:
    """The model of all sentences, and chances for each sentence from a model that has not seen it."""
    held, size = evidence.held_by(references), len(evidence.ngrams)
    features = evidence.features(np.zeros(len(evidence.keys)), 0, evidence.kinship())
    folds, chances = np.arange(size) * _FOLDS // size, np.zeros(len(held), np.float32)
    for fold in np.unique(folds):
        rows = folds[evidence.sentence] == fold
        chances[rows] = Confidence.fit(evidence, features, held, folds != fold).chances(evidence, features)[rows]
    return Confidence.fit(evidence, features, held, folds >= 0), chances


class Tuning:
    """Every reference has a line for each sentence, and each sentence has some reference."""

    def __init__(self, systems: Systems, references: Texts, language: str, threads: int | None) -> None:
        self._systems, self._references, self._language, self._threads = systems, references, language, threads
        self._tokenise = bleu_tokeniser(language)
        self._wanted = [[*filter(None, map(self._tokenise, lines))] or [""] for lines in zip(*references, strict=True)]
        totals = np.array([self._answered_totals(lines) for lines in systems.values()])
        scores, is_ample = bleu(totals), totals[:, REFERENCE_LENGTH] >= FEWEST_WORDS
        best = int((scores * (totals[:, REFERENCE_LENGTH] / totals[:, REFERENCE_LENGTH].max().clip(1))).argmax())
        self._poor = np.flatnonzero(is_ample & (scores < _POOR * scores[best])).tolist()
        # Words beyond what the best system dares to give are mostly wrong, and fewer would drop content.
        self._aim = float(np.clip(length_ratio(totals[best]), _SHORTEST, AIM))
        self._is_ample = bool(is_ample.any())

    def _answered_totals(self, lines: Iterable[str]) -> Array:
        """A missing line is no vote, and so no mistake."""
        rows = [
            sentence_statistics([self._tokenise(line)], wanted)[0] * bool(line.strip())
            for line, wanted in zip(lines, self._wanted, strict=True)
        ]
        return np.array(rows, np.float64).sum(axis=0)

    def run(self, model: LanguageModel | None, options: TuningOptions, seed: int, progress: Progress) -> Parameters:
        names = list(self._systems)
        block = Block(silenced(list(self._systems.values()), self._poor), self._language, model, self._threads)
        spelt, references = zip(*map(block.outputs.encode, self._references), strict=True)
        confidence, chances = _cross_validated(block.evidence, list(references))
        spelling = reliabilities(block.outputs, spelt[0])
        speller, metric, passes = Speller(block.outputs, spelling), METRICS[options.objective], count(1)
        sentences = [block.sentence(number, chances) for number in range(len(block))]

        def joined(lines: Iterable[Array]) -> list[str]:
            return [" ".join(block.outputs.words.decode(line)) for line in lines]

        def judge(sentence: Sentence, weights: dict[str, float]) -> Decoded:
            ranked, number = sentence.rank(weights), sentence.number
            wanted = [*filter(None, joined(lines[number] for lines in references))] or [""]
            output = self._tokenise(speller.write(number, [ranked.lines[0]])[0])
            rows = metric.statistics(joined(ranked.lines), wanted), metric.statistics([output], self._wanted[number])
            for statistics in rows:  # the tuner has a length of its own in mind
                statistics[:, REFERENCE_LENGTH] *= self._aim / AIM
            return Decoded(ranked.features, rows[0], rows[1][0])

        def decode(weights: dict[str, float]) -> list[Decoded]:
            progress(next(passes), None)
            return list(ordered_map(lambda sentence: judge(sentence, weights), sentences, self._threads))

        def search(start: dict[str, float]) -> list[Round]:
            start, length = with_length(decode, start), [SCALED_WORDS]
            return tune(decode, start, options, positive=MATCHES, length=length, seed=seed, threads=self._threads)

        if self._is_ample:
            starts = [WEIGHTS | {TEXT_MODEL: weight} for weight in (_TEXT_WEIGHTS if model else [0.0])]
            weights = with_length(decode, best_round(tried for start in starts for tried in search(start)).weights)
        else:
            weights = UNTUNED_WEIGHTS | {TEXT_MODEL: _TEXT_WEIGHTS[0] if model else 0.0}
        poor = [names[system] for system in self._poor]
        return Parameters(self._language, names, poor, confidence, spelling, weights, model)
