"""A moses.ini: sections in brackets, with the features in `[feature]` and their weights in `[weight]`."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from hiero.decode.system import WordPenalty
from hiero.formats.config.file import ConfigFile, Line
from hiero.formats.conventions import MOSES
from hiero.formats.fields import excerpt
from hiero.formats.groups import group_names
from hiero.formats.recipe import UNREPORTED, Copying, Glue, GrammarFile, ModelFile, Recipe, Reordering
from hiero.formats.weights import parse_weights, read_weights
from hiero.grammar.features import ORIENTATIONS
from hiero.phrase.reordering import MAX_DISTORTION_LIMIT

_TABLES = {"PhraseDictionaryMemory", "PhraseDictionaryScope3"}
_BINARY_TABLES = {"PhraseDictionaryOnDisk", "PhraseDictionaryBinary", "PhraseDictionaryCompact", "ProbingPT"}
_IDLE = {
    "verbose", "v", "threads", "th", "description", "stack", "s", "beam-threshold", "b", "rule-limit", "no-cache",
    "cube-pruning-diversity", "cube-pruning-lazy-scoring", "cube-pruning-deterministic-search", "distortion-limit",
    "translation-option-threshold", "clean-lm-cache", "max-trans-opt-per-coverage", "max-partial-trans-opt",
}  # fmt: skip
_IDLE_ARGUMENTS = {"tuneable", "verbosity", "filterable", "cache-size", "lazyken", "load"}
_ADVICE = {
    "n-best-list": "Use --nbest for n-best lists",
    "minimum-bayes-risk": "Use --mbr for minimum Bayes risk",
    "input-file": "Give the input on the command line",
    "ttable-file": "Convert an old moses.ini with Moses's convert-moses-ini-to-v2.perl",
}
# The values of these sections that describe what Hiero does.
_FIXED = {"input-factors": {"0"}, "output-factors": {"0"}, "inputtype": {"0", "3"}, "non-terminals": {"X"}}
_DEFAULT_POP_LIMIT, _DEFAULT_SPAN, _DEFAULT_TABLE_LIMIT = 1000, 20, 20
_MAX_TABLE_VALUES = 1000
# Word- and phrase-based models differ only in training.
_REORDERING_TYPE = re.compile(r"((wbe|phrase)-)?msd-bidirectional-fe(-allff)?")


class _Reader:
    def __init__(self, config: ConfigFile) -> None:
        self.config = config
        self.recipe = Recipe(MOSES, {}, Copying("unknown", UNREPORTED, {"X": 0}), keep_entities=True)
        self.sections: dict[str, list[Line]] = {}  # each starts with its heading, and is taken out when read
        self.sizes: dict[str, tuple[Line, int]] = {}  # of the features
        self.counts: Counter[str] = Counter()  # of the features without a name, by kind
        self.each_rule: list[str] = []
        section = None
        for line in config.lines:
            if heading := re.fullmatch(r"\[(.*)\]", line.text):
                section = self.sections.setdefault(heading[1].strip().lower(), [line])
            elif section is None:
                raise config.error(line, f"{excerpt(line.text)} is in no section", "Put it under a [heading]")
            else:
                section.append(line)

    def take(self, name: str) -> list[Line]:
        return self.sections.pop(name, [])[1:]

    def single(self, name: str) -> Line | None:
        lines = self.take(name)
        if len(lines) > 1:
            raise self.config.error(lines[1], f"[{name}] has more than one value", "Keep one")
        return lines[0] if lines else None

    def add_table(self, line: Line, name: str, arguments: dict[str, str]) -> int:
        config = self.config
        size = config.integer(line, config.required(line, arguments, "num-features"), 0, _MAX_TABLE_VALUES)
        limit = config.integer(line, arguments.pop("table-limit", str(_DEFAULT_TABLE_LIMIT)))
        path = self.table_path(line, arguments)
        self.recipe.grammars.append(GrammarFile(path, name, _DEFAULT_SPAN, limit or None, size, self.each_rule))
        return size

    def table_path(self, line: Line, arguments: dict[str, str]) -> str:
        path = self.config.required(line, arguments, "path")
        found = self.config.file(line, path)
        if not Path(found).exists() and Path(compressed := self.config.file(line, f"{path}.gz")).exists():
            return compressed
        return found

    def add_reordering(self, line: Line, name: str, arguments: dict[str, str], reordering: Reordering) -> int:
        kind, size = self.config.required(line, arguments, "type"), len(ORIENTATIONS)
        if not _REORDERING_TYPE.fullmatch(kind):
            self.config.unsupported(line, f"the reordering model {kind}", "Use wbe-msd-bidirectional-fe-allff")
        self.config.integer(line, arguments.pop("num-features", str(size)), size, size)
        reordering.path, reordering.orientations = self.table_path(line, arguments), group_names(name, size)
        return size

    def add_model(self, line: Line, name: str, arguments: dict[str, str]) -> int:
        arguments.pop("order", None)  # as in Moses, the file's own order counts
        counts_unknown = self.config.truth(line, arguments.pop("oov-feature", "0"))
        names = group_names(name, 1 + counts_unknown)
        path = self.config.file(line, self.config.required(line, arguments, "path"))
        role = MOSES.first_model._replace(name=names[0])
        self.recipe.models.append(ModelFile(path, role, names[1] if counts_unknown else None))
        return len(names)

    def add_feature(self, line: Line) -> None:
        config, recipe = self.config, self.recipe
        kind, *pairs = line.text.split()
        arguments = {key: value for key, _, value in (pair.partition("=") for pair in pairs)}
        if len(arguments) != len(pairs) or not all(arguments.values()):
            raise config.error(line, "an argument is repeated, or has no value", "Write each once, as key=value")
        if (name := arguments.pop("name", None)) is None:
            name = f"{kind}{self.counts[kind]}"
            self.counts[kind] += 1
        if name in self.sizes:
            raise config.error(line, f"two features are named {excerpt(name)}", "Rename one")
        arguments = {key: value for key, value in arguments.items() if not (key.endswith("factor") and value == "0")}
        size = 1
        if kind in _TABLES:
            size = self.add_table(line, name, arguments)
        elif kind == "KENLM":
            size = self.add_model(line, name, arguments)
        elif kind == "WordPenalty" and recipe.word_penalty.name == UNREPORTED:
            recipe.word_penalty = WordPenalty(name, MOSES.words.scale, count_markers=recipe.reordering is None)
        elif kind == "UnknownWordPenalty" and recipe.copying.name == UNREPORTED:
            recipe.copying = Copying("unknown", name, {"X": MOSES.copied.scale})
        elif kind == "Distortion" and recipe.reordering and recipe.reordering.distortion == UNREPORTED:
            recipe.reordering.distortion = name
        elif kind == "LexicalReordering" and recipe.reordering and recipe.reordering.path is None:
            size = self.add_reordering(line, name, arguments, recipe.reordering)
        elif kind == "PhrasePenalty":
            self.each_rule.append(name)
        else:
            advice = "Name the text rule table as PhraseDictionaryMemory" if kind in _BINARY_TABLES else ""
            return config.unsupported(line, f"the feature {kind}", advice)
        config.leftovers(line, kind, arguments, _IDLE_ARGUMENTS)
        self.sizes[name] = line, size

    def read_tables(self) -> None:
        tables = self.recipe.grammars
        for table, line in zip(tables, self.take("max-chart-span"), strict=False):
            table.max_span = self.config.integer(line, line.text) or None
        if self.recipe.reordering and (longest := self.single("max-phrase-length")):
            for table in tables:
                table.max_span = self.config.integer(longest, longest.text, 1)
        steps = self.take("mapping")
        for place, line in enumerate(steps):
            forms = [f"{place} T {place}", *(f"{place} {table.owner}" for table in tables[place : place + 1])]
            if " ".join(line.text.split()) not in forms + ["T 0"] * (len(steps) == 1):
                self.config.unsupported(line, f"the mapping {line.text}", "Give each table its own path, in order")
        if steps and len(steps) < len(tables):
            raise self.config.error(steps[-1], "[mapping] leaves out a table", "Give each table a line")

    def read_copying(self) -> None:
        config, copying = self.config, self.recipe.copying
        copying.each_rule = self.each_rule
        if always := self.sections.pop("always-create-direct-transopt", None):
            copying.mode = "all" if all(config.truth(line, line.text) for line in always[1:]) else "unknown"
        if line := self.single("unknown-lhs"):
            labels = read_weights(config.file(line, line.text), encoding=config.encoding)
            if min(labels.values()) < 0:
                raise config.error(line, "a label of that file has a negative probability", "Mend it")
            floor = MOSES.copied.scale
            copying.values = {label: max(math.log(p), floor) if p else floor for label, p in labels.items()}

    def read_weights(self, overrides: Mapping[str, float]) -> None:
        config, weights = self.config, self.recipe.weights
        if line := self.single("weight-file"):
            weights |= read_weights(config.file(line, line.text), encoding=config.encoding)
        weights |= parse_weights(self.take("weight"), config.path, "moses") | dict(overrides)
        for name, (line, size) in self.sizes.items():
            given = [member for member in (name, *group_names(name, max(size + 1, 2))) if member in weights]
            if given and given != group_names(name, size):
                raise config.error(line, f"{name} does not have {size} weights", "Give it one for each of its values")
            if size and not given:
                weights |= dict.fromkeys(group_names(name, size), 1)
                config.notes.append(f"{name} has no weights, so each is 1, as in Moses.")

    def read_search(self) -> None:
        config, line = self.config, self.single("search-algorithm")
        if line is None or line.text in ("0", "1"):
            self.read_distortion_limit()
        elif line.text == "5":
            config.idle("search-algorithm 5")
        elif line.text != "3":
            config.unsupported(line, f"search-algorithm {line.text}", "Use 0 or 1 for phrases, or 3 for a chart")
        line = self.single("cube-pruning-pop-limit")
        self.recipe.pop_limit = config.integer(line, line.text, 1) if line else _DEFAULT_POP_LIMIT

    def read_distortion_limit(self) -> None:
        line = self.single("distortion-limit")
        limit = MAX_DISTORTION_LIMIT
        if line is None or line.text == "-1":
            self.config.notes.append(f"There is no distortion limit, so it is the highest, {limit} words.")
        else:
            limit = self.config.integer(line, line.text, 0, limit)
        self.recipe.reordering, self.recipe.glue = Reordering(limit, UNREPORTED), Glue(UNREPORTED)


def read_moses_ini(config: ConfigFile, weights: Mapping[str, float] | None) -> Recipe:
    reader = _Reader(config)
    reader.read_search()
    for line in reader.take("feature"):
        reader.add_feature(line)
    reader.read_tables()
    reader.read_copying()
    reader.read_weights(weights or {})
    for name, (heading, *lines) in reader.sections.items():
        if name in _IDLE:
            config.idle(name)
        elif name not in _FIXED:
            config.unsupported(heading, f"[{name}]", _ADVICE.get(name, ""))
        elif others := [line for line in lines if line.text not in _FIXED[name]]:
            config.unsupported(others[0], f"[{name}] {others[0].text}")
    return reader.recipe
