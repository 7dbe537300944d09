"""IBM Models 1 to 5 and the HMM, trained in each direction apart, as GIZA++ does."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from align.bitext import Bitext, Runner, recoded
from align.classes import induce_classes
from align.direction import DirectedModel
from align.lexicon import numbered
from align.links import filtered
from hiero.core.parallel import ordered_map
from hiero.core.ragged import Ragged

Ids = NDArray[np.int32]


def _with_empty_word(bitext: Bitext, word: int) -> Bitext:
    values, offsets = bitext.source.values, bitext.source.offsets
    return replace(bitext, source=Ragged(np.insert(values, offsets[:-1], word), offsets + np.arange(len(offsets))))


def _in_model_ids(bitext: Bitext, ids: list[Ids]) -> Bitext:
    return replace(bitext, source=recoded(bitext.source, ids[0]), target=recoded(bitext.target, ids[1]))


@dataclass(frozen=True)
class IbmModel:
    words: tuple[dict[str, int], dict[str, int]]
    directions: tuple[DirectedModel, DirectedModel]  # the target's words choose, then the source's

    @classmethod
    def train(cls, bitext: Bitext, steps: list[str], classes: int, runner: Runner) -> Self:
        words: tuple[dict[str, int], dict[str, int]] = {}, {}
        coded = _in_model_ids(bitext, list(map(numbered, (bitext.source_words, bitext.target_words), words)))

        def classify(side: int) -> Ids:
            size, text = len(words[side]), (coded.source, coded.target)[side]
            needed = {"hmm", "4", "5"} & set(steps)
            found = induce_classes(text, size, classes) if needed else np.zeros(size, np.int32)
            # Unseen words behave like the rarest ones.
            rare = np.bincount(text.values, minlength=size) <= 1
            return (np.append(found, np.bincount(found[rare], minlength=1).argmax()) + 1).astype(np.int32)

        def train_direction(text: Bitext, source_classes: Ids, target_classes: Ids) -> DirectedModel:
            text = _with_empty_word(text, len(source_classes))
            model = DirectedModel.start(text, np.append(source_classes, np.int32(0)), target_classes, runner)
            shards = text.shards()
            for stage in steps[1:]:
                model = model.improved(stage, shards, runner)
            return model

        source, target = ordered_map(classify, (0, 1), runner.threads)
        return cls(words, (train_direction(coded, source, target), train_direction(coded.swapped(), target, source)))

    def scorer(self, bitext: Bitext) -> "IbmScorer":
        return IbmScorer(self, bitext)


class IbmScorer:
    """IBM models, ready for the words and the lengths of one bitext."""

    def __init__(self, model: IbmModel, bitext: Bitext) -> None:
        self.model = model
        self._ids = [
            np.array([known.get(word, len(known)) for word in words], np.int32)
            for known, words in zip(model.words, (bitext.source_words, bitext.target_words), strict=True)
        ]
        self._tables = [direction.tables(bitext.longest) for direction in model.directions]

    def _best_links(self, side: int, shard: Bitext) -> Ragged:
        model = self.model.directions[side]
        text = _with_empty_word(shard, len(model.source_classes) - 1)
        chosen = model.expect(text, self._tables[side], best=True).chosen - 1
        choosers = np.arange(len(chosen)) - np.repeat(shard.target.offsets[:-1], shard.target.lengths)
        links = np.stack((choosers, chosen) if side else (chosen, choosers), 1).astype(np.int32)
        return filtered(Ragged(links, shard.target.offsets), chosen >= 0)

    def directions(self, shard: Bitext) -> tuple[Ragged, Ragged]:
        """The best alignment of each direction."""
        coded = _in_model_ids(shard, self._ids)
        return self._best_links(0, coded), self._best_links(1, coded.swapped())
