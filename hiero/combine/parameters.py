"""All that a combiner knows, and the one file that holds it."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from hiero.combine.confidence import FEATURES, Confidence
from hiero.combine.inputs import MOST_SYSTEMS
from hiero.combine.ngrams import ORDER
from hiero.combine.search import DISTANCE, INPUT_MODEL, MATCHES, SCALED_WORDS, TEXT_MODEL, WORDS
from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.errors import DamagedFileError, HieroError
from hiero.corpus.vocabulary import Vocabulary
from hiero.lm import LanguageModel
from hiero.lm.table import ARRAY_TYPES
from hiero.text.files import StrPath
from hiero.text.languages import language_code

FORMAT = Format("combiner", 1)
WEIGHTS = {  # where tuning starts
    **dict(zip(MATCHES, (1.0, 1.3, 1.5, 2.0), strict=True)),
    WORDS: 0.0,
    SCALED_WORDS: -0.6,
    DISTANCE: -0.5,
    INPUT_MODEL: 0.0,
    TEXT_MODEL: 0.0,
}
# Chances that were not learnt overrate long n-grams, which would let one system's word beat a majority for none.
UNTUNED_WEIGHTS = WEIGHTS | dict(zip(MATCHES, (1.0, 0.5, 0.35, 0.35), strict=True)) | {SCALED_WORDS: -0.35}

_LARGEST = 1e6  # of a weight


@dataclass(frozen=True)
class Parameters:
    language: str
    systems: list[str]  # in the order of all that follows
    poor: list[str]  # those of them that are heard only where all the others are silent
    confidence: Confidence
    spelling: list[float]  # each system's say in case and punctuation
    weights: dict[str, float]
    model: LanguageModel | None = None

    @classmethod
    def equal(cls, systems: list[str], language: str) -> Self:
        return cls(language, systems, [], Confidence.untuned(len(systems)), [1.0] * len(systems), dict(UNTUNED_WEIGHTS))

    def save(self, path: StrPath) -> None:
        arrays = {name: getattr(self.confidence, name) for name in ("weights", "keys", "mass", "bias", "kinship")}
        settings = {name: getattr(self, name) for name in ("language", "systems", "poor", "spelling", "weights")}
        settings["sentences"] = self.confidence.sentences
        if self.model:
            arrays |= {"words": self.model.words.to_array(), **self.model.arrays}
            settings["counts"] = self.model.counts
        write_arrays(path, FORMAT, arrays, settings)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        stored = ArrayFile(path, FORMAT)
        stored.verify()
        systems, poor, spelling = (stored.setting(name, list) for name in ("systems", "poor", "spelling"))
        weights, language, count = stored.setting("weights", dict), stored.setting("language", str), len(systems)
        arrays = [stored.array(name, np.float32) for name in ("weights", "mass", "bias", "kinship")]
        (rows, mass, bias, kinship), keys = arrays, stored.array("keys", np.uint64)
        sentences = stored.setting("sentences", int)
        try:
            if not (
                0 < count == len(spelling) <= MOST_SYSTEMS
                and 0 < len(keys) == len(mass) == len(bias)
                and all(isinstance(name, str) for name in [*systems, *poor])
                and weights.keys() == WEIGHTS.keys()
                and all(math.fabs(value) < _LARGEST for value in [*weights.values(), *spelling])
                and all((np.abs(array) < _LARGEST).all() for array in arrays)
                and min(sentences, mass.min()) >= 0
            ):
                raise ValueError("its parts do not fit together")
            rows, kinship = rows.reshape(ORDER, FEATURES + count), kinship.reshape(count, count)
            confidence, language = Confidence(rows, keys, mass, bias, kinship, sentences), language_code(language)
            return cls(language, systems, poor, confidence, spelling, weights, _load_model(stored))
        except DamagedFileError:
            raise
        except (ValueError, TypeError, OverflowError, HieroError) as error:
            raise DamagedFileError(path, str(error)) from None


def _load_model(stored: ArrayFile) -> LanguageModel | None:
    if "words" not in stored:
        return None
    arrays = {name: stored.array(name, dtype) for name, dtype in ARRAY_TYPES.items()}
    return LanguageModel(Vocabulary.load(stored, "words"), stored.setting("counts", list), arrays, stored)
