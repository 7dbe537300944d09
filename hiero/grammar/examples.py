"""The training pairs that a rule comes from.

examples = rule_examples(index, [Gap("X", 1), "的", "外壳"])
for row, source_places, target_places in examples["housing", "of", Gap("X", 1)]:
    source_words, target_words = index.pair(row)
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from hiero.grammar.index import CorpusIndex
from hiero.grammar.instances import find_instances
from hiero.grammar.symbols import Gap, Side

# Several times what the decoder samples, and in the same order, so that each of its rules has an example.
_SAMPLE_SIZE, _SCAN_LIMIT = 2000, 30_000


class Example(NamedTuple):
    """A row of the index, and the places there of the rule's own words."""

    row: int
    source: tuple[int, ...]
    target: tuple[int, ...]


def _places(start: int, mask: int) -> tuple[int, ...]:
    return tuple(start + bit for bit in range(mask.bit_length()) if mask >> bit & 1)


def rule_examples(
    index: CorpusIndex, source: Sequence[str | Gap], limit: int = 3, only: Side | None = None
) -> dict[Side, list[Example]]:
    """For each target side that the corpus gives this source side, up to `limit` different pairs, in corpus order.

    To ask for `only` one target side is several times as fast.
    """
    groups = [(is_gap, list(symbols)) for is_gap, symbols in groupby(source, lambda symbol: isinstance(symbol, Gap))]
    if not groups or any(is_gap and len(symbols) > 1 for is_gap, symbols in groups):
        return {}
    runs = [[index.source_words.find(str(word)) for word in symbols] for is_gap, symbols in groups if not is_gap]
    instances = find_instances(index, runs, groups[0][0], groups[-1][0], _SAMPLE_SIZE, _SCAN_LIMIT)
    if only is not None:
        coded = tuple(-symbol.number if isinstance(symbol, Gap) else index.target_words.find(symbol) for symbol in only)
        instances = [instance for instance in instances if instance[0] == coded]
    by_target: dict[tuple[int, ...], dict[int, Example]] = {}
    for target, source_start, source_mask, target_start, target_mask in instances:
        if len(examples := by_target.setdefault(target, {})) < limit:
            row, source_row, target_row = index.locate(source_start)
            places = _places(source_start - source_row, source_mask), _places(target_start - target_row, target_mask)
            examples.setdefault(row, Example(row, *places))
    return {
        tuple(Gap("X", -word) if word < 0 else index.target_words[word] for word in target): sorted(examples.values())
        for target, examples in by_target.items()
    }
