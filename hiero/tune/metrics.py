"""What tuning can maximise. A metric gives each translation a row of statistics, and scores any sum of such rows.

Every row starts with BLEU's statistics, since tuning always watches the length and reports BLEU.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.mert import Floats, Objective
from hiero.core.ragged import Ragged
from hiero.corpus.vocabulary import Vocabulary
from hiero.tune.bleu import STATISTICS, bleu, bleu_statistics, ngram_counts, word_ids
from hiero.tune.edits import fewest_edits
from hiero.tune.matches import ngram_matches
from hiero.tune.ribes import sentence_ribes

_CHRF_ORDER, _CHRF_BETA = 6, 2


class Metric(NamedTuple):
    name: str
    value: Objective  # from 0 to 100, of each row of summed statistics
    columns: Callable[[Ragged, Ragged, Vocabulary], NDArray[Any]] | None = None  # those after BLEU's
    sign: int = 1  # -1 if lower is better

    def statistics(
        self, translations: Sequence[str], references: Sequence[str], recut: Callable[[str], str] | None = None
    ) -> NDArray[np.float32]:
        """A row for each tokenised translation of one sentence; see `word_ids`."""
        ids = word_ids(translations, references, recut)
        own = [self.columns(*ids)] if self.columns else []
        return np.hstack([bleu_statistics(*ids[:2]), *own], dtype=np.float32)


def _f_score(columns: NDArray[Any]) -> Floats:
    matches, found, wanted = np.split(columns, 3, axis=1)
    orders = np.maximum(((found > 0) & (wanted > 0)).sum(axis=1), 1)
    precision, recall = ((matches / np.maximum(count, 1)).sum(axis=1) / orders for count in (found, wanted))
    return 100 * (1 + _CHRF_BETA**2) * precision * recall / np.maximum(_CHRF_BETA**2 * precision + recall, 1e-30)


def _chrf_columns(translations: Ragged, references: Ragged, words: Vocabulary) -> NDArray[np.int64]:
    """For each order the matches, the translation's n-grams and the reference's, with the reference that suits best."""
    spellings = Ragged.from_rows([list(map(ord, word)) for word in words])

    def characters(sentences: Ragged) -> Ragged:
        spelt = spellings.select(sentences.values)
        return Ragged(spelt.values, spelt.offsets[sentences.offsets])

    translations, references = characters(translations), characters(references)
    found, choices = ngram_counts(translations, _CHRF_ORDER), []
    for number, wanted in enumerate(ngram_counts(references, _CHRF_ORDER)):
        matches = ngram_matches(translations, references.select(slice(number, number + 1)), _CHRF_ORDER)
        choices.append(np.hstack((matches, found * (wanted > 0), np.broadcast_to(wanted, found.shape))))
    return np.array(choices)[np.argmax([_f_score(rows) for rows in choices], axis=0), np.arange(len(found))]


def _ter_columns(translations: Ragged, references: Ragged, words: Vocabulary) -> Floats:
    edits = fewest_edits(translations, references)
    return np.column_stack((edits, np.full(len(edits), references.lengths.mean())))


def _ribes_columns(translations: Ragged, references: Ragged, words: Vocabulary) -> Floats:
    return np.column_stack((sentence_ribes(translations, references), np.ones(len(translations))))


def _percentage(totals: Floats) -> Floats:
    part, whole = totals[:, STATISTICS:].T
    return 100 * np.where(whole > 0, part / np.maximum(whole, 1e-30), part > 0)


METRICS = {
    "bleu": Metric("BLEU", bleu),
    "chrf": Metric("chrF", lambda totals: _f_score(totals[:, STATISTICS:]), _chrf_columns),
    "ter": Metric("TER", _percentage, _ter_columns, sign=-1),
    "ribes": Metric("RIBES", _percentage, _ribes_columns),
}
