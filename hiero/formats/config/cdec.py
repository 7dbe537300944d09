"""cdec.ini: a line `option=value` for each of cdec's options."""

from collections.abc import Mapping

from hiero.decode.system import WordPenalty
from hiero.formats.config.file import ConfigFile, Line
from hiero.formats.conventions import CDEC, Role
from hiero.formats.fields import excerpt
from hiero.formats.recipe import Copying, Glue, GrammarFile, ModelFile, Recipe
from hiero.formats.weights import read_weights

_DEFAULTS = {"goal": "S", "scfg_default_nt": "X", "scfg_max_span_limit": "10", "cubepruning_pop_limit": "200"}
_IDLE = {
    "beam_prune", "density_prune", "scale_prune_srclen", "quiet", "show_config", "show_weights", "warn_0_weight",
    "freeze_feature_set", "show_partition", "show_expected_length", "show_tree_structure",
}  # fmt: skip
_ADVICE = {"input": "Give the input on the command line", "aligner": "Use --force and --links to align"}
_DEFAULT_MAX_ARITY = "50"


def _add_model(config: ConfigFile, recipe: Recipe, line: Line, arguments: list[str]) -> None:
    name, paths, rest = CDEC.first_model.name, [], iter(arguments)
    for argument in rest:
        if argument == "-n":
            name = config.word(line, next(rest, ""))
        elif argument.startswith("-"):
            config.unsupported(line, f"KLanguageModel {argument} {next(rest, '') if argument == '-m' else ''}".strip())
        else:
            paths.append(argument)
    if len(paths) != 1:
        raise config.error(line, "KLanguageModel takes one file", "Write: feature_function=KLanguageModel FILE")
    recipe.models.append(ModelFile(config.file(line, paths[0]), Role(name), CDEC.oov(name)))


def _add_feature(config: ConfigFile, recipe: Recipe, line: Line) -> None:
    name, *arguments = line.text.split() or [""]
    if name == "KLanguageModel":
        _add_model(config, recipe, line, arguments)
    elif name == "WordPenalty" and not arguments and recipe.word_penalty.name != name:
        recipe.word_penalty = WordPenalty(name, CDEC.words.scale)
    elif name == "SourceWordPenalty" and not arguments and recipe.source_word_penalty is None:
        recipe.source_word_penalty = Role(name, CDEC.words.scale)
    elif name == "ArityPenalty" and len(arguments) < 2 and not recipe.by_arity:
        highest = config.integer(line, arguments[0] if arguments else _DEFAULT_MAX_ARITY, 0, 255)
        recipe.by_arity = [f"Arity_{gaps}" for gaps in range(highest + 1)]
    else:
        config.unsupported(line, f"feature_function={line.text}")


class _Options:
    """Each option is taken out as it is read, so those that remain are unsupported."""

    def __init__(self, config: ConfigFile) -> None:
        self.config = config
        self.remaining: dict[str, list[Line]] = {}
        for line in config.lines:
            key, equals, value = line.text.partition("=")
            if not equals or len(key.split()) != 1:
                raise config.error(line, f"{excerpt(line.text)} is not an option", "Write option=value")
            self.remaining.setdefault(key.strip().lower(), []).append(Line(line.number, value.strip()))

    def every(self, key: str) -> list[Line]:
        return self.remaining.pop(key, [])

    def optional(self, key: str) -> Line | None:
        lines = self.every(key)
        if len(lines) > 1:
            raise self.config.error(lines[1], f"{key} is given twice", "Keep one")
        return lines[0] if lines else None

    def value(self, key: str) -> tuple[Line, str]:
        line = self.optional(key) or Line(0, _DEFAULTS[key])
        return line, line.text

    def switch(self, key: str) -> bool:
        line = self.optional(key)
        if line and line.text and not self.config.truth(line, line.text):
            raise self.config.error(line, f"cdec turns {key} on whatever its value", "Write true, or remove the line")
        return line is not None


def _read_search(config: ConfigFile, options: _Options, recipe: Recipe) -> None:
    recipe.pop_limit = config.integer(*options.value("cubepruning_pop_limit"), 1)
    if (line := options.optional("formalism")) and line.text.lower() != "scfg":
        config.unsupported(line, f"formalism={line.text}")
    if line := options.optional("intersection_strategy"):
        if line.text.lower() == "full":
            recipe.pop_limit = 0
        elif line.text.lower() in ("fast_cube_pruning", "fast_cube_pruning_2"):
            config.idle(f"intersection_strategy={line.text}")
        elif line.text.lower() != "cube_pruning":
            config.unsupported(line, f"intersection_strategy={line.text}")
    unique = options.switch("unique_k_best")
    if line := options.optional("k_best"):
        recipe.nbest = config.integer(line, line.text, 1)
        if not unique and recipe.nbest > 1:
            config.notes.append("k_best lists each translation once, as with unique_k_best.")


def read_cdec_ini(config: ConfigFile, weights: Mapping[str, float] | None) -> Recipe:
    options = _Options(config)
    weights_line = options.optional("weights")
    if weights is None and weights_line:
        weights = read_weights(config.file(weights_line, weights_line.text), encoding=config.encoding)
    goal, piece = (config.word(*options.value(key)) for key in ("goal", "scfg_default_nt"))
    copying = Copying("all" if options.switch("add_pass_through_rules") else "none", CDEC.copied.name, {piece: 1})
    span = config.integer(*options.value("scfg_max_span_limit"), 1)
    recipe = Recipe(CDEC, dict(weights or {}), copying, goal=goal, max_span=span, segments=True)
    recipe.grammars = [GrammarFile(config.file(line, line.text), max_span=span) for line in options.every("grammar")]
    if line := options.optional("scfg_extra_glue_grammar"):
        recipe.grammars.append(GrammarFile(config.file(line, line.text), at_start=True))
    if not options.switch("scfg_no_hiero_glue_grammar"):
        recipe.glue = Glue(CDEC.glue.name, piece)
    for line in options.every("feature_function"):
        _add_feature(config, recipe, line)
    _read_search(config, options, recipe)
    for key, lines in options.remaining.items():
        if key in _IDLE:
            config.idle(key)
        else:
            config.unsupported(lines[0], key, _ADVICE.get(key, ""))
    return recipe
