"""Finding the new terms in a corrected pair: words on both sides that the model's own links cannot account for.

Rules from a single sentence would lose to romanisation, or to a language model that never saw the new words. So a
term that the training text does not have is treated like a glossary's, which also keeps its spelling.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby, product
from typing import NamedTuple

from hiero.grammar import CorpusIndex
from hiero.memory.linking import Lexicon
from hiero.text.terms import WELL_KNOWN

_USUAL = 3  # links in the sample that account for a word even if the aligner did not link it here
_LONGEST = 6  # words on either side
_GRAMMAR_WORD = re.compile("[ぁ-ゟ]+|[的地得了是在和与及或中上下其该为对将把被由于以所之并而等]|所述").fullmatch
_JOINERS = ("-", "/", "・", "·", "'s")


class Block(NamedTuple):
    source: range
    target: range


def _runs(words: Sequence[str], belongs: Callable[[int], bool]) -> Iterator[range]:
    def inside(place: int) -> bool:
        joins = words[place] in _JOINERS and 0 < place < len(words) - 1
        return belongs(place) or (joins and belongs(place - 1) and belongs(place + 1))

    for wanted, places in groupby(range(len(words)), inside):
        if wanted:
            first, *rest = places
            yield range(first, first + 1 + len(rest))


class TermSpotter:
    def __init__(self, index: CorpusIndex, lexicon: Lexicon, sightings: Callable[[str], int]) -> None:
        self._index, self._lexicon, self._sightings = index, lexicon, sightings

    def blocks(self, row: int, links: Collection[tuple[int, int]]) -> list[Block]:
        """The new terms of a row of the lexicon's corpus."""
        corpus, known = self._lexicon.corpus, self._lexicon.counts
        source_ids, target_ids = corpus.source[row].tolist(), corpus.target[row].tolist()
        source, target = corpus.source_words.decode(source_ids), corpus.target_words.decode(target_ids)
        is_content = [word[0].isalpha() and word not in self._lexicon.function_words for word in target]
        sure = [
            (i, j)
            for i, j in product(range(len(source)), range(len(target)))
            if source[i] == target[j] or known[source_ids[i], target_ids[j]] >= (1 if (i, j) in links else _USUAL)
            if is_content[j] or (i, j) in links
        ]
        explained = {i for i, _ in sure}, {j for _, j in sure}

        def is_source_content(place: int) -> bool:
            return source[place][0].isalpha() and not _GRAMMAR_WORD(source[place])

        sources = list(_runs(source, lambda i: is_source_content(i) and i not in explained[0]))
        targets = list(_runs(target, lambda j: is_content[j] and j not in explained[1]))
        rare = [run for run in sources if any(self._sightings(source[i]) < WELL_KNOWN for i in run)]
        new = [run for run in targets if any(target[j] not in self._index.target_words for j in run)]
        touching = {(s, t) for i, j in links for s in sources if i in s for t in targets if j in t}
        found = [
            Block(s, t)
            for s, t in sorted(touching, key=lambda pair: pair[0].start)
            if (s in rare or t in new) and sum(s == one or t == other for one, other in touching) == 1
        ]
        # The aligner distrusts words that it sees once. If just one stretch is left on each side, they belong together.
        left = [run for run in rare or sources if all(run != block.source for block in found)]
        right = [run for run in new or targets if all(run != block.target for block in found)]
        if len(left) == len(right) == 1 and (rare or new):
            found.append(Block(left[0], right[0]))
        return [block for block in found if max(map(len, block)) <= _LONGEST and self._is_new(source, block.source)]

    def _is_new(self, words: Sequence[str], run: range) -> bool:
        phrase = words[run.start : run.stop]
        if len(phrase) == 1:
            return self._sightings(phrase[0]) < WELL_KNOWN
        return len(self._index.rows_with(phrase)) < WELL_KNOWN
