"""A line of input: tokens, or a lattice in PLF, perhaps inside cdec's `<seg>` markup."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hiero.corpus.vocabulary import split_tokens
from hiero.formats.fields import SyntaxProblem, excerpt, locate
from hiero.formats.plf import read_plf
from hiero.formats.recipe import Recipe
from hiero.grammar.lattice import Lattice

MAX_SENTENCE_GRAMMARS = 100

_ATTRIBUTE = re.compile(r"""\s++([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))""")
_SEGMENT = re.compile(
    rf"\s*+<seg(?P<attributes>(?:{_ATTRIBUTE.pattern})*+)\s*+>(?P<text>.*?)</seg>(?P<rest>.*)", re.DOTALL
)
_SEGMENT_EXAMPLE = 'Write: <seg id="0" grammar="FILE"> words </seg>'


class Sentence(NamedTuple):
    number: int  # for n-best lists
    lattice: Lattice
    origins: Sequence[int]  # for each arc, the position of its word in the line
    arc_features: frozenset[str]
    grammars: list[str]


def _read_segment(line: str, number: int, folder: Path) -> tuple[str, int, list[str]]:
    segment = _SEGMENT.fullmatch(line)
    if not segment or segment["rest"].split()[:1] not in ([], ["|||"]):  # cdec's extractor keeps references there
        raise SyntaxProblem("the <seg> markup cannot be read", _SEGMENT_EXAMPLE)
    grammars = []
    for key, *values in _ATTRIBUTE.findall(segment["attributes"]):
        value = "".join(values)
        if re.fullmatch("grammar[0-9]*", key):
            grammars.append(locate(value, folder))
        elif key == "id" and re.fullmatch("[0-9]{1,18}", value):
            number = int(value)
        else:
            raise SyntaxProblem(f"the attribute {excerpt(f'{key}={value}')} is not supported", _SEGMENT_EXAMPLE)
    if len(grammars) > MAX_SENTENCE_GRAMMARS:
        raise SyntaxProblem(f"the line names more than {MAX_SENTENCE_GRAMMARS} grammars", "Join them")
    return segment["text"], number, grammars


def read_sentence(line: str, number: int, recipe: Recipe, folder: Path = Path()) -> Sentence:
    """`folder` holds the input file. Where lattices are asked for, a line that starts with no bracket is a sentence."""
    grammars: list[str] = []
    if recipe.segments and re.match(r"\s*<seg[\s>]", line):
        line, number, grammars = _read_segment(line, number, folder)
    if recipe.segments and "|||" in line and "|||" in split_tokens(line):
        raise SyntaxProblem("cdec takes what follows ||| for a reference", "Cut it off, or give it with --force")
    penalty = recipe.source_word_penalty
    each_word = {penalty.name: penalty.scale} if penalty else {}
    if recipe.lattices and line.lstrip().startswith("("):
        arcs = read_plf(line, recipe.convention, recipe.weights)
        lattice = Lattice((arc.start, arc.end, arc.word, arc.features | each_word) for arc in arcs)
        names = frozenset(name for arc in arcs for name in arc.features)
        return Sentence(number, lattice, [arc.origin for arc in arcs], names, grammars)
    words = split_tokens(line)
    lattice = Lattice((i, i + 1, word, each_word) for i, word in enumerate(words))
    return Sentence(number, lattice, range(len(words)), frozenset(), grammars)
