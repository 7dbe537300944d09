"""A run of sentences that are aligned and counted together."""

from hiero.combine.evidence import Array, Evidence
from hiero.combine.inputs import Texts
from hiero.combine.outputs import Outputs
from hiero.combine.search import INPUT_MODEL, TEXT_MODEL, Sentence
from hiero.lm import LanguageModel, estimate, pack

_INPUT_ORDER = 3


class Block:
    """`model` is the language model of the user's text, if there is one."""

    def __init__(self, texts: Texts, language: str, model: LanguageModel | None, threads: int | None) -> None:
        self.outputs = outputs = Outputs(texts, language)
        self.networks = list(outputs.networks(threads))
        self.evidence = Evidence(outputs)
        self.models = {TEXT_MODEL: model} if model else {}
        if len(outputs.lines.values):
            filled = outputs.lines.select(outputs.lines.lengths > 0)
            self.models[INPUT_MODEL] = pack(estimate(filled, outputs.words, _INPUT_ORDER))

    def __len__(self) -> int:
        return len(self.outputs)

    def sentence(self, number: int, chances: Array) -> Sentence:
        """`chances` are those of all the block's n-grams."""
        own = chances[self.evidence.offsets[number] : self.evidence.offsets[number + 1]]
        return Sentence(self.outputs, number, self.networks[number], self.evidence.ngrams[number], own, self.models)
