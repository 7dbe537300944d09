from collections.abc import Iterable, Mapping

from hiero.corpus.vocabulary import Vocabulary

_Arc = tuple[int, int, str, Mapping[str, float] | None]

class Lattice:
    last_position: int
    words: Vocabulary
    arc_features: list[Mapping[str, float] | None]
    def __init__(self, arcs: Iterable[_Arc]) -> None: ...
    @staticmethod
    def from_words(words: Iterable[str]) -> Lattice: ...
    def __len__(self) -> int: ...
    def __getitem__(self, arc: int) -> _Arc: ...
