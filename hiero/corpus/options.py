"""The switches of the text stages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextOptions:
    max_words: int = 90  # a training pair with a longer side is left out
    unknown_words: bool = True  # train the Chinese unknown-word SVM
