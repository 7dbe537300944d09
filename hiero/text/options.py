"""The switches of the text stages. A model keeps those it was trained with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TextOptions:
    max_words: int = 90  # a training pair with a longer side is left out
    entities: bool = True  # placeholders for numbers, dates, signs and code
    clauses: bool = True  # cut long lines, for training and for decoding
    claim_frames: bool = True
    unknown_words: bool = True  # train the Chinese unknown-word SVM
    terms: tuple[str, ...] = ()  # source words that the segmenter must keep whole
    alternatives: bool = True  # offer finer segmentations of an unknown word, and romanise what remains
