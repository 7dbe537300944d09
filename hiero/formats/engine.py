"""Loads the files of a recipe, and makes its decoders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from hiero.core.errors import HieroError, InputError
from hiero.corpus.vocabulary import SENTENCE_END, SENTENCE_START
from hiero.decode import Decoder, RuleTable, System
from hiero.decode.builtin_rules import SENTENCE, GlueRules, PassThroughRules
from hiero.decode.features import NgramFeature
from hiero.decode.kenlm_feature import KenlmFeature, KnownWords
from hiero.decode.system import check_goal, labels_of, pass_through_table
from hiero.decode.tallies import TalliedRules
from hiero.formats.conventions import CDEC, JOSHUA, MOSES
from hiero.formats.entities import spelt_like, unescaped
from hiero.formats.recipe import UNREPORTED, Glue, GrammarFile, ModelFile, Recipe
from hiero.formats.weights import mismatches
from hiero.grammar.features import ORIENTATIONS
from hiero.grammar.files import UNNAMED, load_grammar
from hiero.grammar.packed import PackedGrammar, Packer
from hiero.grammar.reader import GrammarReader
from hiero.grammar.source import RuleSource
from hiero.lm import load_language_model
from hiero.lm.loading import is_kenlm_binary
from hiero.phrase import PhraseSearch, load_reordering_table, with_orientations

_UNNAMED = re.compile(f"{UNNAMED}([0-9]+)")


def _load_model(entry: ModelFile, encoding: str) -> tuple[NgramFeature | KenlmFeature, KnownWords]:
    """The feature, and the words that it knows."""
    name, scale, _ = entry.role
    model = (
        KenlmFeature(entry.path, name, scale)
        if is_kenlm_binary(entry.path)
        else load_language_model(entry.path, encoding)
    )
    if entry.order is not None and entry.order < model.order:
        problem = f"its order is {model.order}, and using it as order {entry.order} is not supported"
        raise InputError(entry.path, None, problem, "Give its own order in the configuration")
    return (model, model) if isinstance(model, KenlmFeature) else (NgramFeature(model, name, scale), model.words)


def has_markers(grammar: PackedGrammar) -> bool:
    return SENTENCE_START in grammar.symbols.source_words


def _is_glue(grammar: PackedGrammar) -> bool:
    words = grammar.symbols.source_words
    return has_markers(grammar) and len(words) == 1 + (SENTENCE_END in words)


def _cdec_glue(glue: Glue, goal: str) -> PackedGrammar:
    """cdec's own two rules, for where other rules or features must see them."""
    reader, packer = GrammarReader("the glue rules", "cdec", UNNAMED, False), Packer()
    first, piece = f"[{goal},1]", glue.piece
    reader.read(
        1, f"[{goal}] ||| [{piece},1] ||| [1]\n[{goal}] ||| {first} [{piece},2] ||| [1] [2] ||| {glue.name}=1\n"
    )
    return PackedGrammar(packer.pack(reader.rules, last=True), reader.symbols, packer.rule_count)


class Engine:
    """Any number of threads may share an engine."""

    def __init__(self, recipe: Recipe, encoding: str = "utf-8") -> None:
        self.recipe, self._encoding = recipe, encoding
        loaded = [_load_model(entry, encoding) for entry in recipe.models]
        self.features, self._vocabularies = [feature for feature, _ in loaded], [words for _, words in loaded]
        self._unknown = {entry.oov: words for entry, (_, words) in zip(recipe.models, loaded, strict=True) if entry.oov}
        self.sparse: set[str] = set()  # features that rules and arcs name one by one
        self._reordering_table = None
        if recipe.reordering and recipe.reordering.path:
            self._reordering_table = load_reordering_table(recipe.reordering.path, encoding, keep_entities=True)
        self.grammars = [self._load(entry) for entry in recipe.grammars]
        self._tables = [self._table(*pair) for pair in zip(recipe.grammars, self.grammars, strict=True)]
        self._own_glue = any(map(has_markers, self.grammars)) and not (recipe.declared and recipe.glue)
        if recipe.reordering and any(map(has_markers, self.grammars)):
            raise HieroError("A phrase-based system has no rules for <s> and </s>. Leave out the glue grammar.")
        if not self._own_glue and recipe.glue is None and recipe.goal is None:
            raise HieroError("No grammar has rules for <s> and </s>. Add the glue grammar to the configuration.")
        self.grammar_features = [
            table.feature_names[: len(grammar.feature_names)]
            for table, grammar in zip(self._tables, self.grammars, strict=True)
        ]
        self._seen: dict[str, None] = {}  # the features of every decoder so far
        self._shared = lru_cache(8)(self._decoder)
        self.decoder = self.decoder_for()

    def _load(self, entry: GrammarFile) -> PackedGrammar:
        recipe = self.recipe
        keep_entities = recipe.keep_entities is not False
        grammar = load_grammar(entry.path, recipe.convention.dialect, self._encoding, keep_entities=keep_entities)
        respell = recipe.convention is MOSES and recipe.keep_entities is None and grammar.stored is None
        if self._reordering_table is not None:
            grammar = with_orientations(grammar, self._reordering_table, unescaped)
        if respell:
            return spelt_like(grammar, self._vocabularies)
        return grammar

    def _feature_names(self, entry: GrammarFile, grammar: PackedGrammar) -> list[str]:
        """The names by which the weights know a grammar's features."""
        recipe, owner = self.recipe, entry.owner
        places = {name: match[1] for name in grammar.feature_names if (match := _UNNAMED.fullmatch(name))}
        if len(grammar) and entry.value_count not in (None, len(places)):
            problem = f"its rules have {len(places)} unnamed values, not {entry.value_count}"
            raise InputError(entry.path, None, problem, "Mend num-features in the configuration")
        is_glue = _is_glue(grammar) and not recipe.declared
        if is_glue and recipe.convention is JOSHUA:
            owner = "tm_glue"
        names = []
        for name in grammar.feature_names:
            if recipe.reordering and name in ORIENTATIONS:
                names.append(recipe.reordering.orientations[ORIENTATIONS.index(name)])
                continue
            if name in places:
                choices = [owner] * (recipe.convention is MOSES and len(places) == 1) + [f"{owner}_{places[name]}"]
            else:
                choices = [f"{owner}_{name}" if recipe.convention is MOSES else name]
            if not recipe.declared:
                choices.append(CDEC.glue.name if is_glue and len(places) == 1 else name)
            names.append(next((choice for choice in choices if choice in recipe.weights), choices[0]))
            if name not in places:
                self.sparse.add(names[-1])
        return names

    def _tallied(self, table: RuleTable, each_rule: Sequence[str], lasting: bool = True) -> RuleTable:
        if lasting and not (each_rule or self.recipe.by_arity or self._unknown):
            return table
        source = TalliedRules(table.source, each_rule, self.recipe.by_arity, self._unknown, lasting)
        added = source.feature_names[len(table.feature_names) :]
        return replace(table, source=source, renamed=[*table.feature_names, *added])

    def _table(self, entry: GrammarFile, grammar: PackedGrammar, lasting: bool = True) -> RuleTable:
        max_span = None if _is_glue(grammar) else entry.max_span
        names = self._feature_names(entry, grammar)
        table = RuleTable(grammar, max_span, entry.rule_limit, renamed=names, at_start=entry.at_start)
        return self._tallied(table, entry.each_rule, lasting)

    def _glue_tables(self, labels: list[str]) -> Iterator[RuleTable]:
        recipe, glue, goal = self.recipe, self.recipe.glue, self.recipe.goal
        if glue is None:
            yield RuleTable(GlueRules([goal] if goal else [], [], UNREPORTED, False))
        elif recipe.convention is CDEC and goal and (goal in labels or recipe.by_arity):
            yield self._tallied(RuleTable(_cdec_glue(glue, goal), at_start=True), ())
            yield RuleTable(GlueRules([goal], [], UNREPORTED, False))
        else:
            pieces = [glue.piece] if glue.piece else labels
            rules: RuleSource = GlueRules(pieces, pieces, glue.name, glue.count_first)
            yield RuleTable(TalliedRules(rules, glue.each_rule) if glue.each_rule else rules)

    def _method(self, tables: Sequence[RuleTable]) -> PhraseSearch | None:
        if (reordering := self.recipe.reordering) is None:
            return None
        oriented = any(reordering.orientations[0] in table.feature_names for table in tables)
        return PhraseSearch(reordering.limit, reordering.distortion, reordering.orientations if oriented else ())

    def _decoder(self, arc_features: Iterable[str], added: Sequence[RuleTable] = ()) -> Decoder:
        recipe, copying = self.recipe, self.recipe.copying
        tables = [*self._tables, *added]
        if copying.mode != "none":
            rules = PassThroughRules(copying.values, copying.name, copying.suffix)
            tables.append(self._tallied(pass_through_table(rules, copying.mode), copying.each_rule))
        labels = labels_of(tables)
        if recipe.goal and not (recipe.glue or recipe.segments):
            check_goal(recipe.goal, labels)
        if self._own_glue:
            goals = [recipe.goal] if recipe.goal else labels
        else:
            goals = [SENTENCE]
            tables += self._glue_tables(labels)
        arc_features = sorted(arc_features)
        if recipe.source_word_penalty:
            arc_features.append(recipe.source_word_penalty.name)
        system = System(tables, self.features, recipe.word_penalty, goals, arc_features, method=self._method(tables))
        self._seen.update(dict.fromkeys(system.feature_names))
        return Decoder(system, weights=recipe.weights, pop_limit=recipe.pop_limit)

    def decoder_for(self, grammars: Sequence[str] = (), arc_features: frozenset[str] = frozenset()) -> Decoder:
        """The decoder for a sentence that brings these grammars and features."""
        entries = [GrammarFile(path, self.recipe.convention.owner, self.recipe.max_span) for path in grammars]
        added = [self._table(entry, self._load(entry), lasting=False) for entry in entries]
        return self._decoder(arc_features, added) if added else self._shared(arc_features)

    def weight_warnings(self) -> list[str]:
        """About the weights and the features of the sentences so far."""
        features = dict.fromkeys(name for name in list(self._seen) if name != UNREPORTED)
        optional = {*self._unknown, *self.recipe.by_arity}
        if self.recipe.copying.mode == "needed":
            optional.add(self.recipe.copying.name)
        return mismatches(self.recipe.weights, features, optional)
