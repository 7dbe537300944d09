"""Writing a system out for another decoder, with the same score for every translation."""

import tempfile
from dataclasses import replace
from pathlib import Path

from hiero.core.errors import HieroError, InputError
from hiero.corpus.vocabulary import Vocabulary
from hiero.decode.features import NgramFeature
from hiero.formats.conventions import CDEC, JOSHUA, MOSES, convention_of
from hiero.formats.engine import Engine, has_markers
from hiero.formats.entities import already_escaped, escaped
from hiero.formats.groups import group_names
from hiero.formats.recipe import Recipe
from hiero.formats.weights import format_weights
from hiero.grammar import save_text
from hiero.lm import unpack, write_arpa
from hiero.lm.loading import is_kenlm_binary

_NO_LIMIT = 100_000  # Moses does not sort a table whose limit is 0, and cdec has no such value for spans
_LAST_RESORT = -100  # the score of passing a word through, where the weights put no price on it
_OFFSET = "Offset"


def _numbered(stem: str, place: int, suffix: str) -> str:
    return f"{stem}{place + 1 if place else ''}.{suffix}"


class _Export:
    """Each method writes some files, and adds their weights and their lines of the configuration."""

    def __init__(self, engine: Engine, dialect: str, folder: Path) -> None:
        self.engine, self.recipe, self.folder = engine, engine.recipe, folder
        self.target = convention_of(dialect)
        self.escape = self.target is MOSES and not already_escaped(engine.grammars)
        self.span = self.recipe.max_span or _NO_LIMIT
        self.labels = sorted({"X", *(label for grammar in engine.grammars for label in grammar.labels)})
        self.goal = "GOAL" if self.target is JOSHUA else "S"
        while self.goal in self.labels:
            self.goal += "_"
        self.weights: dict[str, float] = {}
        self.lines: list[str] = []
        self.notes = ["Escape the input for Moses, as its tokeniser does."] if self.escape else []

    def old(self, name: str) -> float:
        return self.recipe.weights.get(name, 0)

    def weigh(self, name: str, weight: float) -> None:
        if self.weights.setdefault(name, weight) != weight:
            raise HieroError(f"In {self.target.dialect}, two features would be named {name}. Rename the grammar's.")

    def add_table(self, owner: str, path: str, values: list[float], span: int) -> None:
        if self.target is MOSES:
            names = group_names(owner, len(values))
            factors = f"input-factor=0 output-factor=0 table-limit={_NO_LIMIT}"
            self.lines.append(f"PhraseDictionaryMemory name={owner} num-features={len(values)} path={path} {factors}")
        else:
            names = [f"tm_{owner}_{place}" for place in range(len(values))]
            self.lines.append(f"tm = thrax -owner {owner} -maxspan {span} -path {path}")
        for name, weight in zip(names, values, strict=True):
            self.weigh(name, weight)

    def write_grammars(self) -> None:
        dialect = self.target.dialect
        for place, (grammar, names) in enumerate(zip(self.engine.grammars, self.engine.grammar_features, strict=True)):
            path = _numbered("grammar", place, dialect)
            unnamed = save_text(grammar.renamed(names), self.folder / path, dialect, keep_entities=not self.escape)
            owner = f"TranslationModel{place}" if self.target is MOSES else f"pt{place or ''}"
            if self.target is CDEC:
                self.lines.append(f"grammar={path}")
            else:
                self.add_table(owner, path, [*map(self.old, unnamed)], self.span)
            by_place = set(unnamed)
            for name in names:
                if name not in by_place:
                    self.weigh(f"{owner}_{name}" if self.target is MOSES else name, self.old(name))

    def write_glue(self) -> None:
        """A second feature, on the rule that every derivation uses once, makes up for the dialects' offsets."""
        recipe, target, goal = self.recipe, self.target, self.goal
        assert recipe.glue is not None
        glue = self.old(recipe.glue.name)
        word = self.old(recipe.word_penalty.name) * recipe.word_penalty.value
        source = recipe.convention
        offset = glue * (source.glue.offset - target.glue.offset) + word * (source.words.offset - target.words.offset)
        path = f"glue.{target.dialect}"
        if target is CDEC:
            self.weigh(CDEC.glue.name, glue)
            if self.labels == ["X"] and not offset:
                return
            rules = [f"[{goal}] ||| [{label},1] ||| [1] ||| {_OFFSET}=1" for label in self.labels]
            rules += [f"[{goal}] ||| [{goal},1] [{label},2] ||| [1] [2] ||| Glue=1" for label in self.labels]
            self.weigh(_OFFSET, offset)
            self.lines += [f"goal={goal}", "scfg_no_hiero_glue_grammar=true", f"scfg_extra_glue_grammar={path}"]
        elif target is MOSES:
            one = "2.718281828"
            sides = [("<s>", "1 1", "0-0"), (f"[X][{goal}] </s>", f"1 {one}", "0-0 1-1")]
            sides += [(f"[X][{goal}] [X][{label}]", f"{one} 1", "0-0 1-1") for label in self.labels]
            rules = [f"{side} [X] ||| {side} [{goal}] ||| {values} ||| {links} ||| 0" for side, values, links in sides]
            self.add_table(f"TranslationModel{len(recipe.grammars)}", path, [glue, offset], _NO_LIMIT)
        else:
            pairs = [("<s>", "0 0"), (f"[{goal},1] </s>", "0 -1")]
            pairs += [(f"[{goal},1] [{label},2]", "-1 0") for label in self.labels]
            rules = [f"[{goal}] ||| {side} ||| {side} ||| {values}" for side, values in pairs]
            self.add_table("glue", path, [glue, offset], -1)
        self.write(path, rules)

    def write_models(self) -> None:
        for place, (entry, feature) in enumerate(zip(self.recipe.models, self.engine.features, strict=True)):
            assert isinstance(feature, NgramFeature)
            path, role = _numbered("lm", place, "arpa"), self.target.model(place)
            ngrams = unpack(feature.model)
            if self.escape:
                ngrams = replace(ngrams, words=Vocabulary(map(escaped, ngrams.words)))
            write_arpa(ngrams, self.folder / path)
            name = role.name
            if self.target is CDEC:
                self.lines.append(f"feature_function=KLanguageModel -n {name} {path}")
            elif self.target is MOSES:
                self.lines.append(f"KENLM name={name} factor=0 path={path}" + " oov-feature=1" * bool(entry.oov))
                name += "_0" if entry.oov else ""
            else:
                arguments = f"-lm_type kenlm -lm_order {ngrams.order} -lm_file {path}"
                arguments += " -oov_feature" if entry.oov else ""
                self.lines.append(f"feature-function = StateMinimizingLanguageModel {arguments}")
            self.weigh(name, self.old(entry.role.name) * entry.role.scale / role.scale)
            if entry.oov:
                self.weigh(self.target.oov(role.name), self.old(entry.oov))

    def weigh_penalties(self) -> None:
        recipe, target, copying = self.recipe, self.target, self.recipe.copying
        self.weigh(
            target.words.name, self.old(recipe.word_penalty.name) * recipe.word_penalty.value / target.words.scale
        )
        if copying.mode == "none" and target is CDEC:
            return
        priced = copying.mode in ("unknown", "all")
        price = self.old(copying.name) * copying.values["X"] if priced else _LAST_RESORT
        self.weigh(target.copied.name, price / target.copied.scale)
        if not priced:
            self.notes.append(f"In {target.dialect}, words can pass through at a score of {_LAST_RESORT} each.")
        elif copying.mode == "unknown" and target is not MOSES:
            self.notes.append(f"In {target.dialect}, every word can pass through, as with --pass-through all.")

    def write_configuration(self) -> None:
        recipe, weights = self.recipe, format_weights(self.weights, self.target.dialect).splitlines()
        if self.target is CDEC:
            options = [f"scfg_max_span_limit={self.span}", f"cubepruning_pop_limit={recipe.pop_limit}"]
            options += ["add_pass_through_rules=true"] * (recipe.copying.mode != "none")
            self.write(
                "cdec.ini", ["formalism=scfg", *self.lines, "feature_function=WordPenalty", "weights=weights", *options]
            )
            self.write("weights", weights)
        elif self.target is MOSES:
            sections: dict[str, list[object]] = {
                "input-factors": [0],
                "mapping": [f"{place} T {place}" for place in range(len(recipe.grammars) + 1)],
                "non-terminals": ["X"],
                "search-algorithm": [3],
                "inputtype": [3],
                "cube-pruning-pop-limit": [recipe.pop_limit],
                "max-chart-span": [*[self.span] * len(recipe.grammars), _NO_LIMIT],
                **({"always-create-direct-transopt": ["true"]} if recipe.copying.mode == "all" else {}),
                "feature": ["UnknownWordPenalty", "WordPenalty", *self.lines],
                "weight": [*weights],
            }
            self.write(
                "moses.ini", [f"{line}" for name, lines in sections.items() for line in (f"[{name}]", *lines, "")]
            )
        else:
            features = [f"feature-function = {name}" for name in ("WordPenalty", "OOVPenalty")]
            options = [f"goal-symbol = {self.goal}", f"pop-limit = {recipe.pop_limit}", "num-translation-options = 0"]
            self.write("joshua.config", [*self.lines, *features, *options, "top-n = 0", "", *weights])

    def write(self, name: str, lines: list[str]) -> None:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def export(recipe: Recipe, dialect: str, folder: Path, encoding: str = "utf-8") -> list[str]:
    """Write the system of a `plain_recipe` to a new folder, with its configuration. Return notes for the user."""
    if recipe.declared or recipe.glue is None or recipe.glue.each_rule:
        raise HieroError("Only grammars with the usual glue and no phrase penalty can be exported. Leave the rest out.")
    for entry in recipe.models:
        if is_kenlm_binary(entry.path):
            raise InputError(entry.path, None, "a KenLM binary file cannot be exported", "Give its ARPA file")
    final = folder.resolve()
    if final.exists() and (not final.is_dir() or any(final.iterdir())):
        raise InputError(folder, None, "this exists already", "Name a new or empty folder")
    final.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=final.parent) as scratch:
        engine = Engine(recipe, encoding)
        if any(map(has_markers, engine.grammars)):
            raise HieroError("A glue grammar cannot be exported. Leave it out: the export writes its own.")
        warnings = engine.weight_warnings()
        job = _Export(engine, dialect, Path(scratch) / "system")
        job.folder.mkdir()
        job.write_grammars()
        job.write_glue()
        job.write_models()
        job.weigh_penalties()
        job.write_configuration()
        job.folder.replace(final)
    return warnings + job.notes
