"""What the decoder returns."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode.builtin_rules import PassThroughRules
from hiero.decode.drawing import draw_trees, tree_style
from hiero.decode.steps import Step, outline
from hiero.decode.system import System
from hiero.grammar.lattice import Lattice


class _RawStep(NamedTuple):
    parent: int
    table: int
    label: int
    start: int
    end: int
    arcs: list[int | None]  # for each source symbol; None is a gap
    target: list[str | int]
    positions: dict[int, int]  # target symbol to output position
    links: list[tuple[int, int]]
    features: dict[str, float]


class Translation:
    """One derivation. Source positions are word numbers or, for a lattice, arc numbers."""

    def __init__(
        self,
        text: str,
        score: float,
        values: NDArray[np.float64],
        steps: Sequence[tuple[Any, ...]],
        system: System,
        lattice: Lattice,
    ) -> None:
        self.text, self.score = text, score
        self._values, self._tuples, self._system, self._lattice = values, steps, system, lattice

    def __repr__(self) -> str:
        return f"Translation({self.text!r}, score={self.score:.4f})"

    def _repr_html_(self) -> str:
        return f"<style>{tree_style()}</style>{draw_trees(outline(self.tree))}"

    @cached_property
    def _steps(self) -> list[_RawStep]:
        return [_RawStep(*step) for step in self._tuples]

    @property
    def words(self) -> list[str]:
        return self.text.split(" ") if self.text else []

    @cached_property
    def features(self) -> dict[str, float]:
        return dict(zip(self._system.feature_names, self._values.tolist(), strict=True))

    def _links_of(self, step: _RawStep) -> list[tuple[int, int]]:
        arcs = {symbol: arc for symbol, arc in enumerate(step.arcs) if arc is not None and arc < len(self._lattice)}
        return [(arcs[i], step.positions[j]) for i, j in step.links if i in arcs and j in step.positions]

    @cached_property
    def links(self) -> list[tuple[int, int]]:
        """(source position, output position), from the links inside the rules."""
        return sorted(link for step in self._steps for link in self._links_of(step))

    @cached_property
    def copied(self) -> dict[int, int]:
        """The source position of each output word that was passed through."""
        copying = [isinstance(table.source, PassThroughRules) for table in self._system.tables]
        return {j: i for step in self._steps if copying[step.table] for i, j in self._links_of(step)}

    @cached_property
    def tree(self) -> Step:
        """The derivation. Its depth grows with the input's length, so walk a long one without recursion."""
        size, final = len(self._lattice), self._lattice.last_position - 2
        markers = {size: SENTENCE_START, size + 1: SENTENCE_END}
        steps = []
        for raw in self._steps:
            gaps = iter(range(len(raw.arcs)))
            source: list[str | int] = [
                next(gaps) if arc is None else markers.get(arc) or self._lattice[arc][2] for arc in raw.arcs
            ]
            start, end = (min(max(position - 1, 0), final) for position in (raw.start, raw.end))
            steps.append(Step(self._system.labels[raw.label], start, end, source, raw.target, raw.features, raw.table))
        for raw, step in sorted(zip(self._steps[1:], steps[1:], strict=True), key=lambda pair: pair[0].start):
            steps[raw.parent].children.append(step)
        return steps[0]


class NBest(NamedTuple):
    """Distinct translations, best first."""

    texts: list[str]
    features: NDArray[np.float64]  # a row for each text, a column for each of the decoder's feature names
    scores: NDArray[np.float64]
    translations: list[Translation]  # as many as were asked to be described

    @property
    def best(self) -> Translation:
        return self.translations[0]
