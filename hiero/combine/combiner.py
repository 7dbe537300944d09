"""The combiner as Python sees it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Self

import numpy as np

from hiero.combine.block import Block
from hiero.combine.consensus import Consensus
from hiero.combine.inputs import Systems, Texts, blocks, check_texts, line_sizes, named_like, silenced, strays
from hiero.combine.length import with_length_of_inputs
from hiero.combine.parameters import Parameters
from hiero.combine.spelling import Speller
from hiero.core.errors import HieroError
from hiero.core.parallel import ordered_map
from hiero.core.progress import Progress, silent
from hiero.text.files import StrPath
from hiero.text.languages import language_code
from hiero.tune.options import TuningOptions
from hiero.tune.scoring import tokeniser_for_text

Notify = Callable[[str], None]

BLOCK_SIZE = 3_000_000  # bytes of text: about 2,500 sentences from nine systems
TUNING_SIZE = 2 * BLOCK_SIZE
_LENGTH_SAMPLE = 120  # sentences


def _unheard(note: str) -> None:
    """Report nothing."""


def _language_of(texts: Texts) -> str:
    sample = (line for lines in texts for line in lines[:: len(lines) // 1000 + 1])
    return {"zh": "zh", "ja-mecab": "ja"}.get(tokeniser_for_text(sample), "en")


class Combiner:
    """`Combiner()` gives all systems the same weight. `tune` learns better ones, and `load` reads saved ones.

    Systems come as a dictionary from each one's name to its raw lines. The language is by default told from the script.
    `notify` is called with a sentence about each thing that the user should know.
    """

    def __init__(self, language: str | None = None, *, parameters: Parameters | None = None) -> None:
        self.language = parameters.language if parameters else language and language_code(language)
        self.parameters = parameters

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(parameters=Parameters.load(path))

    def save(self, path: StrPath) -> None:
        if not self.parameters:
            raise HieroError("This combiner has learnt nothing to save. Make one with Combiner.tune.")
        self.parameters.save(path)

    @classmethod
    def tune(
        cls,
        systems: Systems,
        references: Texts,
        language: str | None = None,
        *,
        lm_text: Iterable[str] | None = None,
        options: TuningOptions | None = None,
        seed: int = 0,
        threads: int | None = None,
        progress: Progress = silent,
        notify: Notify = _unheard,
    ) -> Self:
        """`references` holds a list of lines for each reference. `lm_text` is raw lines for a language model."""
        from hiero.combine.tuning import Tuning, text_model

        check_texts(systems, references)
        if isinstance(lm_text, str):
            raise HieroError("Give lm_text as a list of lines, not as one string.")
        texts = [*systems.values()]
        rows = [
            row
            for row in range(len(texts[0]))
            if all(any(lines[row].strip() for lines in side) for side in (texts, references))
        ]
        if not rows:
            raise HieroError("No line has both a translation and a reference. Give a few hundred that do.")
        fitting = int(np.take(line_sizes(texts), rows).cumsum().searchsorted(TUNING_SIZE)) + 1
        if fitting < len(rows):
            rows = rows[:fitting]
            notify(f"Tuning uses the first {rows[-1] + 1:,} lines, which are enough.")
        systems = {name: [systems[name][row] for row in rows] for name in sorted(systems)}
        references = [[lines[row] for row in rows] for lines in references]
        language = language_code(language) if language else _language_of(references)
        model = None if lm_text is None else text_model(lm_text, references, language)
        parameters = Tuning(systems, references, language, threads).run(
            model, options or TuningOptions(), seed, progress
        )
        for name in parameters.poor:
            notify(f"{name} is far worse than the best system, and votes only where no other does.")
        return cls(parameters=parameters)

    def _parameters_for(self, systems: Systems, notify: Notify) -> Parameters:
        if not self.parameters:
            return Parameters.equal(sorted(systems), self.language or _language_of([*systems.values()]))
        known = self.parameters.systems
        if unknown := [name for name in systems if name not in known]:
            problem = f"The combiner does not know the system {', '.join(unknown)}: it was tuned on {', '.join(known)}"
            raise HieroError(f"{problem}. Name the files as they were named then, or tune again.")
        if missing := [name for name in known if name not in systems]:
            notify(f"The combiner was also tuned on {', '.join(missing)}. It goes on without those votes.")
        return self.parameters

    def sentences(
        self, systems: Systems, *, only: int | None = None, threads: int | None = None, notify: Notify = _unheard
    ) -> Iterator[Consensus]:
        """The result for each line, or `only` for one, counted from 0. The other lines still serve as evidence."""
        check_texts(systems)
        if self.parameters:
            systems = named_like(systems, self.parameters.systems)
        parameters, size = self._parameters_for(systems, notify), len(next(iter(systems.values())))
        if only is not None and not 0 <= only < size:
            raise HieroError(f"There is no line {only + 1:,}: the systems have {size:,}. Choose one of those.")
        texts = [systems.get(name, [""] * size) for name in parameters.systems]
        return self._results(parameters, texts, only, threads, notify)

    def combine(self, systems: Systems, *, threads: int | None = None, notify: Notify = _unheard) -> list[str]:
        return [result.text for result in self.sentences(systems, threads=threads, notify=notify)]

    def _results(
        self, parameters: Parameters, texts: Texts, only: int | None, threads: int | None, notify: Notify
    ) -> Iterator[Consensus]:
        texts = silenced(texts, [system for system, name in enumerate(parameters.systems) if name in parameters.poor])
        for system in (astray := strays(texts)):
            name = parameters.systems[system]
            notify(f"{name} has almost nothing in common with the others, and votes only where they do not.")
        texts = silenced(texts, astray)
        for part in blocks(texts, BLOCK_SIZE):
            if numbers := [number for number in range(part.start, part.stop) if only in (None, number)]:
                yield from _block_results(parameters, [lines[part] for lines in texts], part.start, numbers, threads)


def _block_results(
    parameters: Parameters, texts: Texts, first: int, numbers: list[int], threads: int | None
) -> Iterator[Consensus]:
    block, confidence = Block(texts, parameters.language, parameters.model, threads), parameters.confidence
    chances = confidence.chances(block.evidence, confidence.features(block.evidence))
    speller, weights = Speller(block.outputs, parameters.spelling), parameters.weights
    if not confidence.sentences:
        sample = range(0, len(block), len(block) // _LENGTH_SAMPLE + 1)
        weights = with_length_of_inputs([block.sentence(number, chances) for number in sample], weights)

    def result(number: int) -> Consensus:
        sentence = block.sentence(number - first, chances)
        return Consensus(number, sentence, speller, weights, parameters.systems)

    return ordered_map(result, numbers, threads)
