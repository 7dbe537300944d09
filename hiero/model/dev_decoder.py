"""Decoding dev sentences into scored n-best lists, in this process or in a cluster's worker."""

import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scipy import sparse

from hiero.decode import Decoder
from hiero.grammar.lattice import Lattice
from hiero.model.dev_set import Pair
from hiero.model.folder import Settings
from hiero.model.system import Parts, make_decoder
from hiero.text.plans import Sentence
from hiero.tune.metrics import METRICS
from hiero.tune.pool import Decoded
from hiero.tune.scoring import bleu_tokeniser


class _Example(NamedTuple):
    sentence: Sentence
    references: list[str]  # in the decoder's words
    scored_references: list[str]  # in sacreBLEU's


class DevDecoder:
    """Any number of threads may share one."""

    def __init__(self, model: Path, objective: str, cache_bytes: int) -> None:
        parts = Parts.load(model)
        self.text, self.metric = parts.text, METRICS[objective]
        self._decoder = make_decoder(parts, Settings.load(model), cache_bytes=cache_bytes)
        self._lock, self._examples = threading.Lock(), dict[Pair, _Example]()
        self._tokenise = tokenise = bleu_tokeniser(self.text.target_language)
        # Placeholders are the only words with capitals, and each stands for about one token.
        self._recut = cache(lambda word: tokenise(word) if word == word.lower() else word)

    def outline(self, pairs: Sequence[Pair]) -> tuple[dict[str, float], list[Pair]]:
        """The model's own weights, in the order of the features, and the pairs that have something to translate."""
        return self._decoder.weights, [pair for pair in pairs if self._example(pair).sentence.pieces]

    def _example(self, pair: Pair) -> _Example:
        if pair not in self._examples:
            sentence, targets = self.text.read(pair[0], whole=True), list(filter(str.strip, pair[1:]))
            references = [" ".join(self.text.target_words(target, sentence)) for target in targets]
            self._examples[pair] = _Example(sentence, references, list(map(self._tokenise, targets)))
        return self._examples[pair]

    def _weighted(self, weights: dict[str, float]) -> Decoder:
        with self._lock:
            if weights != self._decoder.weights:  # a decoder keeps the rules that it has scored
                self._decoder = self._decoder.with_weights(weights)
            return self._decoder

    def decode(self, pairs: Sequence[Pair], *, weights: dict[str, float], count: int) -> list[Decoded]:
        """Each sentence's `count` best translations."""
        decoder, decoded = self._weighted(weights), []
        for sentence, references, scored_references in map(self._example, pairs):
            nbest = decoder.nbest(Lattice(sentence.pieces[0]), count)
            statistics = self.metric.statistics(nbest.texts, references, self._recut)
            output = self._tokenise(self.text.write(sentence, [nbest.best]))
            output_statistics = self.metric.statistics([output], scored_references)[0]
            decoded.append(Decoded(sparse.csr_array(nbest.features), statistics, output_statistics))
        return decoded
