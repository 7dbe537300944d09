"""Lattices in PLF: a tuple of nodes, each a tuple of the arcs that leave it.

    ((('ein', -0.2, 1), ('das', {'Guess': 1}, 1),), (('haus', -0.7, 1),),)

An arc has a word, values by place or by name, and the number of nodes that it leads on. Nothing here is evaluated
as Python, and nothing recurses.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hiero.corpus.vocabulary import split_tokens
from hiero.decode.decoder import MAX_INPUT_WORDS
from hiero.formats.conventions import Convention
from hiero.formats.fields import SyntaxProblem, excerpt, read_number

MAX_ARCS = MAX_INPUT_WORDS
MAX_ARC_VALUES = 1000

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[(){},:'"]|[^\s(){},:'"]+""")
_EXAMPLE = "A lattice looks like ((('ein',-0.2,1),('das',-0.3,1),),(('haus',0,1),),)"
_MOSES_FLOOR = -100


class Arc(NamedTuple):
    start: int
    end: int
    word: str  # empty for epsilon
    features: dict[str, float]
    origin: int  # the node that the word leaves in the text


class _Tokens:
    def __init__(self, text: str) -> None:
        self._matches, self._length = _TOKEN.finditer(text), len(text)
        self.next = ""
        self.take()

    def take(self) -> str:
        taken, match = self.next, next(self._matches, None)
        self.next, self._column = (match[0], match.start() + 1) if match else ("", self._length + 1)
        return taken

    def problem(self, wanted: str) -> SyntaxProblem:
        found = excerpt(self.next) if self.next else "the line's end"
        return SyntaxProblem(f"the lattice has {found} at column {self._column}, instead of {wanted}", _EXAMPLE)

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.problem(repr(token) if token else "its end")
        self.take()

    def string(self) -> str:
        if len(self.next) < 2 or self.next[0] not in "'\"":
            raise self.problem("a word in quotes")
        return re.sub(r"\\(.)", r"\1", self.take()[1:-1])

    def items(self, closing: str) -> Iterator[int]:
        """Yield the place of each item of a list, for the caller to read it. The last comma is optional."""
        place = 0
        while self.next != closing:
            yield place
            place += 1
            if self.next != closing:
                self.expect(",")
        self.take()


def _read_arc(tokens: _Tokens, node: int, convention: Convention) -> Arc:
    tokens.expect("(")
    word = tokens.string()
    if word and split_tokens(word) != [word]:
        raise SyntaxProblem(f"the lattice's word {excerpt(word)} holds white space", "Give each word its own arc")
    tokens.expect(",")
    features, values = {}, []
    for _ in tokens.items(")"):
        if tokens.next == "{":
            tokens.take()
            for _ in tokens.items("}"):
                name = tokens.string()
                if name.split() != [name]:
                    raise SyntaxProblem(f"{excerpt(name)} cannot name a feature", "Use a name without white space")
                tokens.expect(":")
                features[name] = read_number(tokens.take())
        else:
            values.append(read_number(tokens.take()))
    if len(features) + len(values) > MAX_ARC_VALUES:
        raise SyntaxProblem(f"an arc has more than {MAX_ARC_VALUES:,} values", "Leave out those that are zero")
    if not values or not values[-1].is_integer() or values[-1] < 1:
        raise SyntaxProblem(f"the arc {excerpt(word)} does not end in a distance of 1 or more", _EXAMPLE)
    for place, value in enumerate(values[:-1]):
        if convention.dialect == "moses":
            if value < 0:
                raise SyntaxProblem(f"{value:g} is not a probability, as Moses's arcs have", "Check the dialect")
            value = max(math.log(value), _MOSES_FLOOR) if value else _MOSES_FLOOR
        features[convention.arc_cost(place)] = value
    return Arc(node, node + int(values[-1]), "" if word == convention.epsilon else word, features, node)


def _check_size(count: int) -> None:
    if count > MAX_ARCS:
        problem = f"the lattice has more than {MAX_ARCS:,} arcs, counting the paths over epsilon arcs"
        raise SyntaxProblem(problem, "Prune or split it")


def _on_whole_paths(arcs: list[Arc], final: int) -> list[Arc]:
    """`arcs` are in the order of their starts."""
    reached, reaching = {0}, {final}
    for arc in arcs:
        if arc.start in reached:
            reached.add(arc.end)
    for arc in reversed(arcs):
        if arc.end in reaching:
            reaching.add(arc.start)
    return [arc for arc in arcs if arc.start in reached and arc.end in reaching]


def _added(first: Mapping[str, float], second: Mapping[str, float]) -> dict[str, float]:
    total = {name: first.get(name, 0) + second.get(name, 0) for name in {**first, **second}}
    if len(total) > MAX_ARC_VALUES:
        raise SyntaxProblem(f"a path over epsilon arcs has more than {MAX_ARC_VALUES:,} features", "Use fewer names")
    return total


def _without_epsilons(arcs: list[Arc], final: int, weights: Mapping[str, float]) -> list[Arc]:
    """Fold the best epsilon path between two nodes into each word after it or, at the end, before it.

    A worse path between the same nodes gives the same translations at a lower score, so it is never wanted.
    """
    paths: defaultdict[int, dict[int, tuple[float, dict[str, float]]]] = defaultdict(dict)  # by end, then by start
    words: list[Arc] = []
    work = 0
    for arc in arcs:
        before = {arc.start: (0.0, {}), **paths[arc.start]}
        _check_size(work := work + len(before))
        score = sum(weights.get(name, 0) * value for name, value in arc.features.items())
        for start, (path_score, features) in before.items():
            if arc.word:
                words.append(arc._replace(start=start, features=_added(features, arc.features)))
            elif start not in paths[arc.end] or paths[arc.end][start][0] < path_score + score:
                paths[arc.end][start] = path_score + score, _added(features, arc.features)
    last = paths[final]
    words += [
        arc._replace(end=final, features=_added(arc.features, last[arc.end][1])) for arc in words if arc.end in last
    ]
    _check_size(len(words))
    return sorted(words, key=lambda arc: arc.start)


def read_plf(text: str, convention: Convention, weights: Mapping[str, float]) -> list[Arc]:
    """The arcs of a lattice that lie on a path through it, with none for epsilon."""
    tokens, final = _Tokens(text), 0
    arcs: list[Arc] = []
    tokens.expect("(")
    for node in tokens.items(")"):
        tokens.expect("(")
        for _ in tokens.items(")"):
            arcs.append(_read_arc(tokens, node, convention))
            _check_size(len(arcs))
        _check_size(final := node + 1)
    tokens.expect("")
    for arc in arcs:
        if arc.end > final:
            raise SyntaxProblem(f"the arc {excerpt(arc.word)} leads past the lattice's end", "Shorten its distance")
    whole = _on_whole_paths(arcs, final)
    if arcs and not whole:
        raise SyntaxProblem("no path leads through the lattice", "Check the distances of its arcs")
    return _on_whole_paths(_without_epsilons(whole, final, weights), final)
