"""Which methods a model is trained with, and how hard it searches. docs/quality.md has what each one gains."""

from dataclasses import dataclass, replace
from typing import Any, Self

from hiero.core.errors import HieroError
from hiero.forced.settings import ForcedAlignment

# With fewer pairs, these methods only learn the corpus or the dev set by heart.
FEWEST_PAIRS = 5000


@dataclass(frozen=True)
class Quality:
    """A method that is None is used if the corpus is large enough for it."""

    network: bool | None = None
    class_model: bool | None = None
    sparse: bool | None = None
    network_passes: float = 3  # over the corpus, or fewer, so that the network reads no more than...
    network_words: int = 8_000_000
    dev_bytes: int = 150_000  # of the references that are tuned on
    search_effort: int = 1  # times the system's pop limit
    max_span: int = 15
    sample_size: int = 300
    forced_alignment: ForcedAlignment | None = None  # here None means off
    sense_similarity: bool = False

    def __post_init__(self) -> None:
        for name in ("network_passes", "network_words", "dev_bytes", "search_effort", "max_span", "sample_size"):
            if not 0 < getattr(self, name) < 2**31:
                raise HieroError(f"{name} must be a positive number, not {getattr(self, name)!r}.")

    @staticmethod
    def named(name: str, **changes: Any) -> "Quality":
        """A preset, with those of the `changes` that are not None."""
        if name.lower() not in PRESETS:
            raise HieroError(f"There is no quality {name!r}. Choose one of: {', '.join(PRESETS)}.")
        return replace(PRESETS[name.lower()], **{key: value for key, value in changes.items() if value is not None})

    def for_corpus(self, pairs: int) -> Self:
        undecided = [name for name in ("network", "class_model", "sparse") if getattr(self, name) is None]
        changes: dict[str, Any] = dict.fromkeys(undecided, pairs >= FEWEST_PAIRS)
        return replace(self, **changes)


PRESETS = {
    "default": Quality(),
    "best": Quality(network_passes=8, network_words=32_000_000, dev_bytes=10**7, search_effort=2, max_span=30),
}
