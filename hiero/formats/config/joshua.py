"""Joshua's configuration: `option = value` lines, and weights as `name value`."""

import math
import re
from collections.abc import Mapping

from hiero.decode.system import WordPenalty
from hiero.formats.config.file import ConfigFile, Line
from hiero.formats.conventions import JOSHUA
from hiero.formats.recipe import UNREPORTED, Copying, Glue, GrammarFile, ModelFile, Recipe
from hiero.formats.weights import parse_weights, read_weights

_IDLE = {
    "v", "threads", "numparalleldecoders", "amortize", "nodotchart", "cachedrulessize", "maxlen", "usetreenbest",
    "usesentspecifictm", "addcombinedcost", "usekenlm", "usecubeprune", "usebeamandthresholdprune", "reorderinglimit",
}  # fmt: skip
# The values of these options that describe what Hiero does.
_FIXED = {
    "search": "cky", "inputtype": "plain", "includealignindex": "false", "parse": "false", "trueoovsonly": "false",
    "useposlabels": "false", "constrainparse": "false", "filtergrammar": "false", "fuzzymatching": "false",
}  # fmt: skip
_DEFAULT_POP_LIMIT, _DEFAULT_RULE_LIMIT = 100, 20


def _arguments(tokens: list[str]) -> dict[str, str]:
    """Read `-key value -switch`. What follows no key stands under the key `argument`."""
    arguments, key = {}, "argument"
    for token in tokens:
        if re.match("-[A-Za-z]", token):
            arguments[key := token] = ""
        else:
            arguments[key], key = token, "argument"
    return arguments


class _Reader:
    def __init__(self, config: ConfigFile) -> None:
        self.config = config
        self.recipe = Recipe(JOSHUA, {}, Copying("all", UNREPORTED, {}), goal="GOAL", pop_limit=_DEFAULT_POP_LIMIT)
        self.recipe.nbest = 1
        self.piece, self.rule_limit = "X", _DEFAULT_RULE_LIMIT
        self.counted: list[str] = []  # the owners whose rules have a phrase penalty

    def add_table(self, line: Line, text: str) -> None:
        config = self.config
        kind, *tokens = text.split() or [""]
        if len(tokens) == 3 and not tokens[0].startswith("-"):
            tokens = ["-owner", tokens[0], "-maxspan", tokens[1], "-path", tokens[2]]
        arguments = _arguments(tokens)
        owner, span, path = (config.required(line, arguments, key) for key in ("-owner", "-maxspan", "-path"))
        if kind not in ("thrax", "hiero"):
            config.unsupported(line, f"tm = {kind}")
        config.leftovers(line, "tm", arguments)
        limit = config.integer(line, span, -1)
        if limit == 0:
            raise config.error(line, "no rule fits a span of 0", "Write 1 or more, or -1 for a glue grammar")
        self.recipe.grammars.append(GrammarFile(config.file(line, path), f"tm_{owner}", limit if limit > 0 else None))

    def add_model(self, line: Line, arguments: dict[str, str]) -> None:
        config, models = self.config, self.recipe.models
        role = JOSHUA.model(len(models))
        path = config.file(line, config.required(line, arguments, "-lm_file"))
        order = config.integer(line, config.required(line, arguments, "-lm_order"), 1)
        oov = None if arguments.pop("-oov_feature", None) is None else JOSHUA.oov(role.name)
        models.append(ModelFile(path, role, oov, order))
        arguments.pop("-minimizing", None)  # states are always minimal
        if arguments.pop("-lm_type", None) == "berkeleylm":
            config.notes.append("Unknown words score as in KenLM. Without <unk>, BerkeleyLM leaves out their backoffs.")

    def add_feature(self, line: Line, text: str) -> None:
        config, recipe = self.config, self.recipe
        kind, *tokens = text.split() or [""]
        arguments = _arguments(tokens)
        if kind in ("LanguageModel", "StateMinimizingLanguageModel"):
            self.add_model(line, arguments)
        elif kind == "WordPenalty" and recipe.word_penalty.name == UNREPORTED:
            value = config.real(line, arguments.pop("-value")) if "-value" in arguments else JOSHUA.words.scale
            recipe.word_penalty = WordPenalty(kind, value, count_markers=True)
        elif kind == "OOVPenalty" and recipe.copying.name == UNREPORTED:
            recipe.copying.name = kind
        elif kind == "PhrasePenalty":
            self.counted.append(f"tm_{arguments.pop('-owner', 'pt')}")
        elif kind != "SourcePath":  # arcs always carry it
            return config.unsupported(line, f"the feature {kind}")
        config.leftovers(line, kind, arguments)

    def read_oov_list(self, line: Line, text: str) -> None:
        config, tokens = self.config, text.split()
        if len(tokens) == 1:
            labels = read_weights(config.file(line, text), encoding=config.encoding)
        else:
            labels = {label: config.real(line, p) for label, p in zip(tokens[::2], tokens[1::2], strict=False)}
        if min(labels.values(), default=0) <= 0 or (len(tokens) > 1 and len(tokens) % 2):
            raise config.error(line, "oov-list cannot be read", "Give each label a probability above 0")
        self.recipe.copying.values = {label.strip("[]"): math.log(p) for label, p in labels.items()}

    def read_option(self, line: Line, name: str, text: str) -> None:
        config, recipe, key = self.config, self.recipe, re.sub("[-_]", "", name).lower()
        if key == "tm":
            self.add_table(line, text)
        elif key == "featurefunction":
            self.add_feature(line, text)
        elif key == "lm":
            if len(tokens := text.split()) != 6:
                raise config.error(line, "lm takes six values", "Write: lm = kenlm 5 false false 100 FILE")
            self.add_model(line, {"-lm_type": tokens[0], "-lm_order": tokens[1], "-lm_file": tokens[5]})
        elif key == "weightsfile":
            recipe.weights = read_weights(config.file(line, text), encoding=config.encoding)
        elif key == "defaultnonterminal":
            self.piece = config.word(line, text.strip("[]"))
        elif key == "goalsymbol":
            recipe.goal = config.word(line, text.strip("[]"))
        elif key == "oovlist":
            self.read_oov_list(line, text)
        elif key == "markoovs":
            recipe.copying.suffix = "_OOV" if config.truth(line, text) else ""
        elif key == "numtranslationoptions":
            self.rule_limit = config.integer(line, text)
        elif key == "poplimit":
            recipe.pop_limit = config.integer(line, text)
        elif key == "topn":
            recipe.nbest = config.integer(line, text) or None
        elif key == "latticedecoding" and config.truth(line, text):
            recipe.lattices = True
        elif key == "useuniquenbest":
            if not config.truth(line, text):
                config.notes.append("N-best lists hold each translation once, whatever use-unique-nbest says.")
        elif key == "outputformat" and not re.search("%[^isfc]", text):
            recipe.template = text
        elif key in _IDLE:
            config.idle(name)
        elif _FIXED.get(key) != text.lower():
            config.unsupported(line, f"{name} = {text}")


def read_joshua_config(config: ConfigFile, weights: Mapping[str, float] | None) -> Recipe:
    reader = _Reader(config)
    recipe = reader.recipe
    for line in config.lines:
        name, equals, text = line.text.partition("=")
        if equals:
            reader.read_option(line, name.strip(), text.strip())
    weight_lines = [line for line in config.lines if "=" not in line.text]
    for name, weight in parse_weights(weight_lines, config.path).items():
        recipe.weights[name] = recipe.weights.get(name, 0) + weight  # Joshua adds these to the file's
    recipe.weights |= weights or {}
    recipe.copying.values = recipe.copying.values or {reader.piece: JOSHUA.copied.scale}
    recipe.copying.each_rule = ["PhrasePenalty"] * reader.counted.count("tm_oov")
    for table in recipe.grammars:
        table.rule_limit = reader.rule_limit or None
        table.each_rule = ["PhrasePenalty"] * reader.counted.count(table.owner)
    if all(table.owner != "tm_glue" for table in recipe.grammars):
        recipe.glue = Glue(JOSHUA.glue.name, reader.piece, count_first=True)
    if recipe.nbest is None:
        recipe.template = None
    return recipe
