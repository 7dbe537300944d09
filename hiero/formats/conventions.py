"""How each dialect names and scales the features that every system has."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hiero.core.errors import HieroError
from hiero.decode.system import PassThrough
from hiero.grammar.symbols import DIALECTS, dialect_number

LN_10 = math.log(10)
MAX_MODELS = 100


class Role(NamedTuple):
    """A feature whose value is `scale` times the sum of a count and `offset`."""

    name: str
    scale: float = 1.0
    offset: int = 0


class Convention(NamedTuple):
    dialect: str
    owner: str  # the first grammar's unnamed values are this name, an underscore and their place
    first_model: Role  # counts in log10
    words: Role  # counts target words
    glue: Role  # counts joins
    copied: Role  # counts words passed through
    pass_through: PassThrough
    epsilon: str  # in a lattice

    def model(self, place: int) -> Role:
        """The role of a language model, counted from 0."""
        if self.dialect == "cdec":
            return Role(f"LanguageModel{place + 1 if place else ''}")
        return self.first_model._replace(name=f"{self.first_model.name[:-1]}{place}")

    def oov(self, model_name: str) -> str:
        """The feature that counts the words which a language model does not know."""
        return model_name + {"cdec": "_OOV", "moses": "_1", "joshua": "_oov"}[self.dialect]

    def arc_cost(self, place: int) -> str:
        """The name of an unnamed value on a lattice's arc."""
        if self.dialect == "cdec":
            return f"LatticeCost_{place}"
        return ("InputFeature0" if self.dialect == "moses" else "SourcePath") + (f"_{place}" if place else "")

    def roles(self) -> list[Role]:
        models = [self.model(place) for place in range(MAX_MODELS)]
        return [self.words, self.glue, self.copied, *models, *(Role(self.oov(model.name)) for model in models)]


CDEC = Convention(
    dialect="cdec",
    owner="PhraseModel",
    first_model=Role("LanguageModel"),
    words=Role("WordPenalty", -1 / LN_10),
    glue=Role("Glue"),
    copied=Role("PassThrough"),
    pass_through="needed",
    epsilon="*EPS*",
)
MOSES = Convention(
    dialect="moses",
    owner="TranslationModel0",
    first_model=Role("LM0", LN_10),
    words=Role("WordPenalty0", -1, 2),
    glue=Role("TranslationModel1", 1, 1),
    copied=Role("UnknownWordPenalty0", -100),
    pass_through="unknown",
    epsilon="*EPS*",
)
JOSHUA = Convention(
    dialect="joshua",
    owner="tm_pt",
    first_model=Role("lm_0"),
    words=Role("WordPenalty", -1 / LN_10, 2),
    glue=Role("tm_glue_0", 1, 1),
    copied=Role("OOVPenalty", -100),
    pass_through="all",
    epsilon="<eps>",
)


def convention_of(dialect: str) -> Convention:
    return {c.dialect: c for c in (CDEC, MOSES, JOSHUA)}[DIALECTS[dialect_number(dialect)]]


class Conversion:
    """Carries weights and feature values from one dialect to another, so that translations rank as before.

    `unnamed` lists the features that the converted grammar gives by position.
    """

    def __init__(self, source: str, target: str, unnamed: Sequence[str] = ()) -> None:
        self.source, self.target = convention_of(source), convention_of(target)
        pairs = zip(self.source.roles(), self.target.roles(), strict=True)
        self._roles = {old.name: (old, new) for old, new in pairs}
        for place, name in enumerate(unnamed):
            alone = self.target is MOSES and len(unnamed) == 1
            self._roles[name] = Role(name), Role(self.target.owner + ("" if alone else f"_{place}"))
        self._models = {self.target.model(place).name for place in range(MAX_MODELS)}

    def _pair(self, name: str) -> tuple[Role, Role]:
        if name in self._roles:
            return self._roles[name]
        return Role(name), Role(re.sub(rf"^{self.source.owner}(?=_[0-9]+$)", self.target.owner, name))

    def _convert(self, numbers: Mapping[str, float], rescale: Callable[[float, Role, Role], float]) -> dict[str, float]:
        """In Moses, a model `LM0` that counts unknown words as `LM0_1` is itself `LM0_0`."""
        converted: dict[str, float] = {}
        for name, number in numbers.items():
            old, new = self._pair(re.sub(r"^(LM[0-9]+)_0$", r"\1", name) if self.source is MOSES else name)
            if new.name in converted:
                raise HieroError(f"Two features would be named {new.name}. Rename one, or check the dialect.")
            converted[new.name] = rescale(number, old, new)
        if self.target is not MOSES:
            return converted
        return {
            f"{name}_0" if name in self._models and MOSES.oov(name) in converted else name: number
            for name, number in converted.items()
        }

    def weights(self, weights: Mapping[str, float]) -> dict[str, float]:
        return self._convert(weights, lambda weight, old, new: weight * old.scale / new.scale)

    def values(self, values: Mapping[str, float]) -> dict[str, float]:
        values = dict(values)
        if self.source.glue.offset == 0:
            values.setdefault(self.source.glue.name, 0)  # left out where it is 0
        return self._convert(values, lambda value, old, new: (value / old.scale - old.offset + new.offset) * new.scale)
