"""hiero grammar stats | lookup | diff | check, which print tables or JSON."""

import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hiero.cli.grammar_options import Dialect, DialectOption, Fitting, Grammar, KeepEntities, WeightsFile, fitting_lines
from hiero.cli.options import Encoding
from hiero.cli.tables import Json, print_json, print_summary, print_table, show
from hiero.core.errors import InputError

if TYPE_CHECKING:
    from hiero.model.rules import GrammarRules, ModelRules


def open_weighted(
    grammar: str, weights: Path | None, dialect: Dialect, keep_entities: bool, encoding: str
) -> "GrammarRules | ModelRules":
    from hiero.model.rules import open_rules

    source = open_rules(grammar, dialect, encoding, keep_entities=keep_entities)
    if weights is not None:
        from hiero.formats.conventions import Conversion
        from hiero.formats.weights import read_weights

        source.weights = Conversion(dialect, "cdec").weights(read_weights(weights, dialect, encoding))
        if not any(map(source.weights.get, source.feature_names)):
            remedy = f"The rules have {', '.join(source.feature_names[:20])}"
            raise InputError(weights, None, "it has no weight for any feature of the rules", remedy)
    return source


def _values(features: Mapping[str, float]) -> str:
    return " ".join(f"{name}={show(value)}" for name, value in features.items())


def stats(
    grammar: Grammar,
    text: Fitting = None,
    as_json: Json = False,
    dialect: DialectOption = Dialect.cdec,
    encoding: Encoding = "utf-8",
) -> None:
    """Count rules by their shape, and give each feature's range. Of a model, tell what its rules are made from."""
    if Path(grammar).is_dir() and text is None:
        from hiero.model.contents import describe_model

        content = describe_model(grammar)
    else:
        from hiero.grammar.reports import statistics
        from hiero.model.rules import open_rules

        lines = fitting_lines(text, encoding, grammar)
        content = statistics(open_rules(grammar, dialect, encoding).streams(lines))
    (print_json if as_json else print_summary)(content)


def lookup(
    grammar: Grammar,
    phrase: Annotated[list[str], typer.Argument(help="A source side, with [X] for a gap. For a model, raw text.")],
    within: Annotated[bool, typer.Option("--within", help="List the rules that fit any part of the phrase.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="Rules for each source side.")] = 10,
    examples: Annotated[int, typer.Option(min=0, help="A model's training pairs for each rule.")] = 1,
    weights: WeightsFile = None,
    as_json: Json = False,
    dialect: DialectOption = Dialect.cdec,
    keep_entities: KeepEntities = False,
    encoding: Encoding = "utf-8",
) -> None:
    """List the rules of a source phrase, best first, with the training pairs behind a model's."""
    from hiero.grammar.reports import describe_rule
    from hiero.grammar.symbols import format_side

    source = open_weighted(grammar, weights, dialect, keep_entities, encoding)
    query = " ".join(phrase).encode(errors="replace").decode()
    found = source.lookup(query, within=within, limit=limit, examples=examples)
    rules = [
        {**describe_rule(rule), "score": score, "examples": [pair._asdict() for pair in pairs]}
        for rule, score, pairs in found
    ]
    if not rules:
        words = show(format_side(source.side(query)))
        hint = "Try shorter words, with spaces between them" if within else "--within lists the rules for its parts"
        print(f"There is no rule for: {words}. {hint}.", file=sys.stderr)
    if as_json:
        print_json(rules)
    elif rules and Path(grammar).is_dir():
        print_table(["Source", "Target", "Score", "p", "Seen in"], (row for rule in rules for row in _model_rows(rule)))
    elif rules:
        columns = ["label", "source", "target"] + ["score"] * bool(source.weights)
        rows = ([*map(rule.get, columns), _values(rule["features"])] for rule in rules)
        print_table([*map(str.title, columns), "Features"], rows)


def _model_rows(rule: dict[str, Any]) -> list[list[object]]:
    first, *more = [f"{pair['origin']}: {pair['source']} → {pair['target']}" for pair in rule["examples"]] or [""]
    head = [rule["source"], rule["target"], rule["score"], math.exp(rule["features"].get("EgivenF", math.nan))]
    blank: list[object] = [None] * len(head)
    return [[*head, first]] + [[*blank, example] for example in more]


def diff(
    old: Grammar,
    new: Grammar,
    text: Fitting = None,
    limit: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Rules to list of each kind.")] = 10,
    tolerance: Annotated[float, typer.Option(min=0, help="Values that are this close are the same.")] = 1e-5,
    as_json: Json = False,
    dialect: DialectOption = Dialect.cdec,
    new_dialect: Annotated[
        Dialect | None, typer.Option(case_sensitive=False, help="The format of NEW, if it is another.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Count and list the rules that were changed, removed or added. Two models' rules are compared only for --input."""
    from hiero.grammar.reports import differences
    from hiero.model.rules import open_rules

    content: dict[str, Any] = {}
    if Path(old).is_dir() and Path(new).is_dir():
        from hiero.model.contents import model_differences

        content["models"] = model_differences(old, new)
    if text or not content:
        fitting = fitting_lines(text, encoding, old, new)
        lines = None if fitting is None else list(fitting)
        sources = open_rules(old, dialect, encoding), open_rules(new, new_dialect or dialect, encoding)
        content |= differences(sources[0].streams(lines), sources[1].streams(lines), tolerance, limit)
    if as_json:
        return print_json(content)
    print_summary(content)
    marks = {"changed_rules": "~", "removed_rules": "-", "added_rules": "+"}
    if rows := [[mark, *_differing(rule, tolerance)] for kind, mark in marks.items() for rule in content.get(kind, ())]:
        typer.echo()
        print_table(["", "Label", "Source", "Target", "Features"], rows)
    if "same" not in content:
        print("To compare the models' rules, give a text with --input.", file=sys.stderr)


def _differing(rule: dict[str, Any], tolerance: float) -> list[str]:
    now, before = rule["features"], rule.get("old_features")
    pairs = {name: (before.get(name, 0), now.get(name, 0)) for name in before | now} if before is not None else {}
    changes = (
        f"{name}: {one:.7g} → {other:.7g}"
        for name, (one, other) in pairs.items()
        if not math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)
    )
    return [rule["label"], rule["source"], rule["target"], ", ".join(changes) or _values(now)]


def check(
    grammar: Grammar, as_json: Json = False, dialect: DialectOption = Dialect.cdec, encoding: Encoding = "utf-8"
) -> None:
    """Read every rule and, in a packed grammar or a model, verify the checksums."""
    if Path(grammar).is_dir():
        from hiero.model.contents import check_model

        counts = check_model(grammar)
    else:
        from hiero.grammar.files import check_grammar, load_grammar

        rules = load_grammar(grammar, dialect, encoding)
        check_grammar(rules)
        counts = {"rules": len(rules), "labels": len(rules.labels), "features": len(rules.feature_names)}
    if as_json:
        print_json({"ok": True, **counts})
    else:
        print("OK.", *(f"{name.title()}: {count:,}." for name, count in counts.items()))
