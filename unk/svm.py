"""Fitting the weights: a linear SVM that ranks each right stretch of words above its best wrong rivals.

Rivals are found by searching with the weights so far, and the SVM is fitted again until few new ones turn up.
"""

import warnings
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.core.ragged import offsets_of
from unk.candidates import FEATURE_COUNT, Line, Scorer
from unk.labels import Example
from unk.lexicon import Lexicon
from unk.model import cuts_of, differences, rival_cuts

_ROUNDS = 6
_REGULARISATION = 0.03


class Lesson(NamedTuple):
    """Sentences as the segmenter cuts them and as they should be cut, and the lexicon that goes with them."""

    lexicon: Lexicon
    sentences: Sequence[tuple[list[str], list[str]]]
    examples: Sequence[Example] = ()


class _Constraints:
    """Pairs of feature lists, of which the first should score higher by a margin."""

    def __init__(self) -> None:
        self.features = array("i")
        self.lengths: list[int] = []
        self.margins: list[int] = []

    def add(self, better: list[int], worse: list[int], margin: int) -> None:
        self.features.extend(better + worse)
        self.lengths += len(better), len(worse)
        self.margins.append(margin)

    def solve(self) -> NDArray[np.float32]:
        from scipy.sparse import csr_matrix
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        weights = np.zeros(FEATURE_COUNT, np.float32)
        count = len(self.margins)
        if count < 2:
            return weights
        features = np.array(self.features, np.int32)
        used = np.bincount(features, minlength=FEATURE_COUNT) > 0
        columns = (np.cumsum(used, dtype=np.int32) - 1)[features]
        # The SVM needs two classes, so every other pair is turned round.
        labels = np.resize([1.0, -1.0], count)
        values = np.repeat(np.outer(labels / self.margins, (1, -1)).reshape(-1), self.lengths)
        matrix = csr_matrix((values, columns, offsets_of(self.lengths)[::2].astype(np.int32)))
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        svm = LinearSVC(C=_REGULARISATION, fit_intercept=False, dual=True, tol=0.05, max_iter=100, random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm.fit(matrix, labels, sample_weight=self.margins)
        weights[used] = svm.coef_[0]
        return weights


def fit(lessons: Sequence[Lesson], mixed: bool) -> NDArray[np.float32]:
    weights = np.zeros(FEATURE_COUNT, np.float32)
    constraints = _Constraints()
    sentences = []
    for lexicon, pairs, examples in lessons:
        scorer = Scorer(lexicon.keys, lexicon.rows.reshape(-1), weights, mixed)  # it sees `weights` change
        sentences += [(Line(scorer, tokens), cuts_of(tokens), cuts_of(words)) for tokens, words in pairs]
        for example in examples:
            line, (start, end) = Line(scorer, example.tokens), example.span
            sides = line.features(start, [end]), line.features(start, rival_cuts(example.tokens, start, end))
            if example.label:
                constraints.add(sides[example.label < 0], sides[example.label > 0], 1)
    seen = set()
    for round_number in range(_ROUNDS):
        for number, (line, given, right) in enumerate(sentences):
            for rival in (given, line.best_cuts(0, right)) if not round_number else (line.best_cuts(0, right),):
                for start, wanted, found in differences(right, rival):
                    if (key := (number, start, *found)) not in seen:
                        seen.add(key)
                        margin = len(set(wanted) ^ set(found))
                        constraints.add(line.features(start, wanted), line.features(start, found), margin)
        weights[:] = constraints.solve()
    return weights
