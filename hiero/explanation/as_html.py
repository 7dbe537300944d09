"""An explanation's sections as HTML, for the workbench, for notebooks and for a file. They need no script."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from hiero.core.markup import Content, Html, join, tag
from hiero.decode.drawing import draw_badge, draw_trees, draw_word, tree_style
from hiero.explanation.findings import Contribution, Derivation, Findings, Rule, Verdict
from hiero.explanation.linked import link_matrices, linked_lines
from hiero.memory.pairs import StoredPair

_TREES_HELP = (
    "Each number is a rule: a pattern, learnt from the training text, that translates some words and leaves gaps for "
    "other rules to fill. Open a rule to see the sentences that taught it."
)
_SCORE_HELP = "The model measures each candidate in several ways, weighs the measures, and takes the highest sum."
_LINKS_HELP = "A square joins a source word (row) to a word that translates it (column)."


def style() -> str:
    return tree_style() + Path(__file__).with_name("explanation.css").read_text("utf-8")


def note(*content: Content) -> Html:
    return tag("p.hiero-note", *content)


def _number(value: float, form: str = "+.2f") -> Html:
    return tag("span.hiero-number", format(value, form).replace("-", "−"))


def _bar(value: float, largest: float) -> Html:
    """From the middle: to the right for a gain, and to the left for a cost."""
    length = round(50 * abs(value) / (largest or 1), 1)
    side, start = ("gain", 50.0) if value >= 0 else ("cost", 50 - length)
    bar = tag(f"rect.hiero-{side}", x=f"{start:.1f}%", width=f"{length}%", height="100%", rx=2)
    return tag("svg.hiero-bar", bar, aria_hidden="true")


def table(header: Sequence[str], rows: Iterable[Sequence[Content]], kind: str) -> Html:
    head = tag("thead", tag("tr", (tag("th", name) for name in header)))
    body = tag("tbody", (tag("tr", (tag("td", cell) for cell in row)) for row in rows))
    return tag(f"table.hiero-table.hiero-{kind}", head, body)


def feature_table(parts: Sequence[Contribution]) -> Html:
    largest = max((abs(part.score) for part in parts), default=0)
    rows = (
        (
            join(part.meaning[:1].upper() + part.meaning[1:], " ", tag("small", part.feature)),
            _number(part.value, ".2f"),
            _number(part.weight, ".3f"),
            _number(part.score),
            _bar(part.score, largest),
        )
        for part in parts
    )
    total = (tag("b", "In all"), None, None, tag("b", _number(sum(part.score for part in parts))), None)
    return table(("Measure", "Value", "Weight", "Score", ""), [*rows, total], "features")


def pair_list(pairs: Iterable[StoredPair]) -> Html:
    items = (tag("li", tag("div", pair.source), tag("div", pair.target), tag("small", pair.origin)) for pair in pairs)
    return tag("ul.hiero-pairs", items)


def draw_sides(source: Sequence[str | int], target: Sequence[str | int]) -> Html:
    def side(symbols: Sequence[str | int]) -> Content:
        drawn = [join(draw_badge(s) if isinstance(s, int) else draw_word(s), " ") for s in symbols]
        return drawn or tag("small", "(nothing)")

    return tag("span.hiero-sides", side(source), tag("span.hiero-arrow", "→ "), side(target))


def _rule(rule: Rule, largest: float) -> Html:
    summary = tag(
        "summary",
        draw_badge(rule.number),
        draw_sides(rule.source, rule.target) if rule.number else tag("span.hiero-sides", "The pieces side by side"),
        tag("small", rule.provenance),
        _number(rule.score),
        _bar(rule.score, largest),
        tag("small.hiero-number", f"{rule.share:.0%}", title="Its share of the score"),
    )
    return tag(
        "details.hiero-rule", summary, pair_list(rule.pairs), feature_table(rule.features), data_rule=rule.number
    )


def _derivations(derivations: Sequence[Derivation]) -> Html:
    def drawn(derivation: Derivation) -> Html:
        largest = max(abs(rule.score) for rule in derivation.rules)
        return tag(
            "div.hiero-derivation",
            tag("h4", derivation.source) if len(derivations) > 1 else None,
            draw_trees(derivation.nodes),
            tag("div.hiero-rules", (_rule(rule, largest) for rule in (*derivation.rules[1:], derivation.rules[0]))),
        )

    return join(map(drawn, derivations))


def _alternatives(findings: Findings) -> Html:
    if not findings.alternatives:
        return note("The search found no other translation.")
    rows = ((tag("span.hiero-choice", text), _number(score - findings.score)) for text, score in findings.alternatives)
    return table(("Translation", "Score, against the best"), rows, "alternatives")


def _verdict(verdict: Verdict, derivations: Sequence[Derivation]) -> Html:
    built = "How it would be built" if verdict.margin is not None else "How the nearest is built"
    return join(
        tag(f"div.hiero-verdict.hiero-{verdict.cause}", tag("q", verdict.wanted), tag("p", verdict.message)),
        note(verdict.closest_note) if verdict.closest_note else None,
        [tag("h4", "Where it gains and loses"), feature_table(verdict.differences)] if verdict.differences else None,
        [tag("h4", built), _derivations(derivations)] if derivations else None,
    )


def sections(findings: Findings) -> dict[str, Html]:
    """By title."""
    stored = tag("p.hiero-verdict", findings.stored_note, " ", tag("q", findings.decoded.text))
    above = stored if findings.stored_note else None
    frame = note("A claim frame gives the fixed wording: ", tag("q", findings.frame)) if findings.frame else None
    matrices = (tag("div.hiero-matrix", Html(matrix.svg())) for matrix in link_matrices(findings.decoded))
    verdict = findings.verdict
    return ({"Why not this?": join(above, _verdict(verdict, findings.wanted_derivations))} if verdict else {}) | {
        "How it was built": join(above, note(_TREES_HELP), frame, _derivations(findings.derivations)),
        "Alternatives": join(above, _alternatives(findings)),
        "Word links": join(above, note(_LINKS_HELP), matrices),
        "Score": join(above, note(_SCORE_HELP), feature_table(findings.features)),
    }


def report(findings: Findings) -> Html:
    """All the sections, with their style."""
    return tag(
        "div.hiero-report",
        tag("style", Html(style())),
        (tag("p.hiero-line", line) for line in linked_lines(findings.result)),
        (
            tag("details.hiero-section", tag("summary", title), section, open=None if place else "")
            for place, (title, section) in enumerate(sections(findings).items())
        ),
    )


def page(findings: Findings) -> str:
    """A file that stands alone."""
    head = '<!doctype html>\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n'
    return f"{head}{tag('title', findings.result.source)}\n{report(findings)}"
