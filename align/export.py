"""Links in the forms that other tools read: GIZA++'s A3 files and Moses's lexical tables."""

import re
from collections.abc import Iterator

import numpy as np

from align.bitext import Bitext
from align.links import row_numbers
from hiero.core.ragged import Ragged

_RESERVED = re.compile(r"\\*(NULL|\(\{|\}\))")


def _escaped(words: list[str]) -> list[str]:
    """A word that would be read as syntax gets a backslash in front, and so does one that would be read as escaped."""
    return ["\\" + word if _RESERVED.fullmatch(word) else word for word in words]


def a3_records(bitext: Bitext, links: Ragged) -> Iterator[str]:
    """Three lines for each pair: a heading, the target, and each source word with its target positions from 1."""
    source_words = _escaped(bitext.source_words)
    rows = zip(bitext.source, bitext.target, bitext.checked_links(links), strict=True)
    for number, (source, target, row) in enumerate(rows, 1):
        chosen: list[list[int]] = [[] for _ in range(len(source) + 1)]
        for source_position, target_position in row.tolist():
            chosen[source_position + 1].append(target_position + 1)
        chosen[0] = sorted(set(range(1, len(target) + 1)).difference(*chosen))
        words = ["NULL", *(source_words[word] for word in source.tolist())]
        yield (
            f"# Sentence pair ({number}) source length {len(source)} target length {len(target)} alignment score : 1\n"
            + "".join(f"{bitext.target_words[word]} " for word in target.tolist())
            + "\n"
            + "".join(
                f"{word} ({{ {''.join(f'{position} ' for position in positions)}}}) "
                for word, positions in zip(words, chosen, strict=True)
            )
            + "\n"
        )


def lexical_table(bitext: Bitext, links: Ragged, reverse: bool = False) -> Iterator[str]:
    """Lines of `target source p(target | source)`, by relative frequency. A word without links is linked to NULL."""
    links = bitext.checked_links(links)
    texts, vocabularies = (bitext.source, bitext.target), (bitext.source_words, bitext.target_words)
    tokens = [text.offsets[row_numbers(links)] + column for text, column in zip(texts, links.values.T, strict=True)]
    alone = [np.delete(text.values, linked) for text, linked in zip(texts, tokens, strict=True)]
    sources = np.concatenate((texts[0].values[tokens[0]], alone[0], np.full(len(alone[1]), len(vocabularies[0]))))
    targets = np.concatenate((texts[1].values[tokens[1]], np.full(len(alone[0]), len(vocabularies[1])), alone[1]))
    sides = [(ids, [*_escaped(words), "NULL"]) for ids, words in zip((sources, targets), vocabularies, strict=True)]
    (given, given_words), (chosen, chosen_words) = sides[::-1] if reverse else sides
    keys, counts = np.unique(given.astype(np.int64) * len(chosen_words) + chosen, return_counts=True)
    given, chosen = np.divmod(keys, len(chosen_words))
    probabilities = counts / np.bincount(given, counts)[given]
    order = np.lexsort((-counts, given))
    for first, second, probability in zip(
        *(column[order].tolist() for column in (chosen, given, probabilities)), strict=True
    ):
        yield f"{chosen_words[first]} {given_words[second]} {probability:.7g}\n"
