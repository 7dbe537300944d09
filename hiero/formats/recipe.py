"""What to load and how to score it, as a configuration file or a command line says. Nothing is loaded here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hiero.core.errors import HieroError
from hiero.decode.decoder import DEFAULT_POP_LIMIT
from hiero.decode.system import DEFAULT_MAX_SPAN, PassThrough, WordPenalty
from hiero.formats.conventions import CDEC, MAX_MODELS, MOSES, Convention, Role, convention_of
from hiero.formats.groups import group_names
from hiero.grammar.features import ORIENTATIONS
from hiero.phrase.reordering import DEFAULT_DISTORTION_LIMIT, PHRASE_POP_LIMIT

UNREPORTED = " "  # the name of a feature that the recipe does not have; no file can spell it


@dataclass
class GrammarFile:
    path: str
    owner: str = CDEC.owner  # its unnamed values are this name, an underscore and their place
    max_span: int | None = None
    rule_limit: int | None = None
    value_count: int | None = None  # of unnamed values, where that is declared
    each_rule: Sequence[str] = ()  # features that count its rules
    at_start: bool = False


@dataclass
class ModelFile:
    path: str
    role: Role
    oov: str | None = None  # the feature that counts unknown words
    order: int | None = None  # the longest n-grams to use


@dataclass
class Glue:
    name: str
    piece: str | None = None  # the only label that is glued
    count_first: bool = False
    each_rule: Sequence[str] = ()


@dataclass
class Copying:
    """Pass-through rules."""

    mode: PassThrough
    name: str
    values: Mapping[str, float]  # for each label
    suffix: str = ""
    each_rule: Sequence[str] = ()


@dataclass
class Reordering:
    """What makes a recipe phrase-based."""

    limit: int
    distortion: str
    orientations: Sequence[str] = ORIENTATIONS  # the names by which the weights know them
    path: str | None = None  # of a reordering table


@dataclass
class Recipe:
    convention: Convention
    weights: dict[str, float]
    copying: Copying
    word_penalty: WordPenalty = field(default_factory=lambda: WordPenalty(UNREPORTED, 0))
    grammars: list[GrammarFile] = field(default_factory=list)
    models: list[ModelFile] = field(default_factory=list)
    glue: Glue | None = None  # None if the grammars bring their own, or there is a goal instead
    goal: str | None = None  # the label that must span the input, which glued pieces have too
    reordering: Reordering | None = None
    by_arity: Sequence[str] = ()
    source_word_penalty: Role | None = None
    max_span: int | None = DEFAULT_MAX_SPAN  # for grammars that come with a sentence
    pop_limit: int = DEFAULT_POP_LIMIT
    keep_entities: bool | None = None  # None lets the language model decide
    declared: bool = True  # by a configuration file; otherwise names and glue follow from the files' content
    lattices: bool = False
    segments: bool = False  # whether lines may have cdec's <seg> markup
    nbest: int | None = None
    template: str | None = None  # Joshua's output format
    notes: list[str] = field(default_factory=list)

    def override(
        self,
        *,
        pop_limit: int | None = None,
        max_span: int | None = None,
        rule_limit: int | None = None,
        goal: str | None = None,
        pass_through: PassThrough | None = None,
        keep_entities: bool | None = None,
        nbest: int | None = None,
    ) -> None:
        """Apply the settings that are not None. A limit of 0 is no limit, and a goal takes the place of glue."""
        for entry in self.grammars:
            if max_span is not None and not entry.at_start:
                entry.max_span = max_span or None
            if rule_limit is not None:
                entry.rule_limit = rule_limit or None
        if max_span is not None:
            self.max_span = max_span or None
        if pop_limit is not None:
            self.pop_limit = pop_limit
        if goal is not None and self.reordering:
            raise HieroError("A phrase-based system has no goal label. Leave out --goal.")
        if goal is not None:
            self.goal, self.glue = goal.strip("[]") or goal, None
        if keep_entities is not None:
            self.keep_entities = keep_entities
        if nbest is not None:
            self.nbest, self.template = nbest, None
        self.copying.mode = pass_through or self.copying.mode

    def reorder(self, distortion_limit: int | None, table: str | None) -> None:
        """Make a recipe without a configuration phrase-based, or change the settings of one that is."""
        if self.reordering is None:
            if self.declared:
                raise HieroError("The configuration is not phrase-based. Leave out the options for reordering.")
            self.reordering, self.pop_limit = Reordering(DEFAULT_DISTORTION_LIMIT, "Distortion"), PHRASE_POP_LIMIT
            if self.convention is MOSES:  # which has no glue in such a system, and does not count the markers
                self.glue, self.word_penalty = Glue(UNREPORTED), self.word_penalty._replace(count_markers=False)
                if "Distortion" not in self.weights:
                    self.reordering.distortion = "Distortion0"
                if ORIENTATIONS[0] not in self.weights:
                    self.reordering.orientations = group_names("LexicalReordering0", len(ORIENTATIONS))
        if table is not None and self.declared and self.reordering.path is None:
            raise HieroError("--reordering-table replaces a file of the configuration, which has none.")
        self.reordering.path = table or self.reordering.path
        if distortion_limit is not None:
            self.reordering.limit = distortion_limit

    def replace_files(self, grammars: Sequence[str], models: Sequence[str]) -> None:
        """Use other files for the first grammars and language models."""
        if self.convention is CDEC and all(entry.at_start for entry in self.grammars):
            self.grammars[:0] = [GrammarFile(path, max_span=self.max_span) for path in grammars]
        files: dict[str, Sequence[GrammarFile | ModelFile]] = {"--grammar": self.grammars, "--lm": self.models}
        for (option, entries), paths in zip(files.items(), (grammars, models), strict=True):
            if len(paths) > len(entries):
                raise HieroError(f"{option} replaces a file of the configuration, which has only {len(entries)}.")
            for path, entry in zip(paths, entries, strict=False):
                entry.path = path


def plain_recipe(
    grammars: Sequence[str], models: Sequence[str], weights: Mapping[str, float], dialect: str = "cdec"
) -> Recipe:
    """Files without a configuration, scored by a dialect's conventions. The weights may use its names or cdec's."""
    convention, weights = convention_of(dialect), dict(weights)
    if len(models) > MAX_MODELS:
        raise HieroError(f"There are more than {MAX_MODELS} language models. Use fewer.")

    def named(own: Role, usual: Role) -> Role:
        return own._replace(name=usual.name) if usual.name in weights and own.name not in weights else own

    def model(place: int, path: str) -> ModelFile:
        own = convention.model(place)
        if convention is MOSES and f"{own.name}_0" in weights:  # a group of two: the score and the unknown words
            return ModelFile(path, own._replace(name=f"{own.name}_0"), convention.oov(own.name))
        role = named(own, CDEC.model(place))
        oov = (convention if role == own else CDEC).oov(role.name)
        return ModelFile(path, role, oov if oov in weights else None)

    owners = [f"TranslationModel{i}" if convention is MOSES else convention.owner for i in range(len(grammars) + 1)]
    words, copied = named(convention.words, CDEC.words), named(convention.copied, CDEC.copied)
    glue = named(Role(owners[-1]) if convention is MOSES else convention.glue, CDEC.glue)
    mode = "unknown" if convention is CDEC and copied.name in weights else convention.pass_through
    if convention is not CDEC:
        weights.setdefault(copied.name, 1)
    each_rule = ["PhrasePenalty0"] if convention is MOSES and "PhrasePenalty0" in weights else []
    return Recipe(
        convention,
        weights,
        Copying(mode, copied.name, {"X": copied.scale}, each_rule=each_rule),
        WordPenalty(words.name, words.scale, words.offset > 0),
        [GrammarFile(path, owners[i], DEFAULT_MAX_SPAN, each_rule=each_rule) for i, path in enumerate(grammars)],
        [model(place, path) for place, path in enumerate(models)],
        Glue(glue.name, count_first=convention.glue.offset > 0, each_rule=each_rule),
        declared=False,
    )
