"""The trained network, and its file."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hiero.core.arrayfile import ArrayFile, Format, write_arrays
from hiero.core.blas import one_blas_thread
from hiero.core.errors import DamagedFileError
from hiero.corpus.vocabulary import Vocabulary
from hiero.neural import encoder, pairs
from hiero.neural.choices import CHOICE, CHOICE_LIMIT, RARE_CHOICES_ROW, VECTOR_WIDTH
from hiero.neural.encoder import Floats
from hiero.neural.inventory import FIRST_WORD_ROW, Ints, source_bags
from hiero.text.files import StrPath

FORMAT = Format("context network", 1)
LAYOUT: dict[str, tuple[Any, tuple[int, ...]]] = {
    "source_vectors": (np.float32, (-1, VECTOR_WIDTH)),
    "layers": (np.float32, (len(encoder.DILATIONS), *encoder.LAYER_SHAPE)),
    "pair_inputs": (np.float32, (VECTOR_WIDTH, pairs.WORD_WIDTH)),
    "pair_layer": (np.float32, pairs.LAYER_SHAPE),
    "target_vectors": (np.float32, (-1, VECTOR_WIDTH)),
    "target_rows": (np.int32, (-1, 2)),
    "choices": (CHOICE, (-1,)),
    "choice_starts": (np.int64, (-1,)),
}


@dataclass(frozen=True, eq=False)
class Network:
    source_words: Vocabulary  # the common ones
    target_words: Vocabulary
    source_vectors: Floats
    layers: Floats
    pair_inputs: Floats
    pair_layer: Floats
    target_vectors: Floats
    target_rows: Ints
    choices: NDArray[Any]
    choice_starts: NDArray[np.int64]

    def __post_init__(self) -> None:
        # Native code trusts all of this.
        sizes = np.diff(self.choice_starts)
        last_row = max(self.target_rows.max(initial=RARE_CHOICES_ROW), self.choices["rows"].max(initial=0))
        if not (
            len(self.source_vectors) == FIRST_WORD_ROW + len(self.source_words)
            and len(self.target_rows) == len(self.target_words)
            and len(self.choice_starts) == len(self.source_words) + 1
            and (self.choice_starts[0], self.choice_starts[-1]) == (0, len(self.choices))
            and ((sizes >= 1) & (sizes <= CHOICE_LIMIT)).all()
            and last_row < len(self.target_vectors)
        ):
            raise ValueError("the arrays do not belong together")

    def read(self, words: list[str], known: Ints) -> tuple[Floats, Floats]:
        """Each word's vector in its sentence, and its inputs to the pair layer. `known` is as in `source_bags`."""
        with one_blas_thread(), np.errstate(all="ignore"):  # the scorer ignores what a damaged file makes infinite
            vectors, _ = encoder.encode(self.layers, self.source_vectors[source_bags(known, words)].sum(axis=1))
            encoder.normalise(vectors)
            return vectors, vectors @ self.pair_inputs

    def save(self, path: StrPath) -> None:
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        write_arrays(
            path, FORMAT, {name: part if name in LAYOUT else part.to_array() for name, part in parts.items()}, {}
        )

    @classmethod
    def load(cls, path: StrPath) -> Self:
        stored = ArrayFile(path, FORMAT)
        try:
            arrays = {name: stored.array(name, kind).reshape(shape) for name, (kind, shape) in LAYOUT.items()}
            return cls(Vocabulary.load(stored, "source_words"), Vocabulary.load(stored, "target_words"), **arrays)
        except ValueError:
            raise DamagedFileError(path, "its parts do not fit together") from None
