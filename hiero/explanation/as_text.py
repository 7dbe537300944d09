"""An explanation for a terminal."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from hiero.explanation.findings import Contribution, Derivation, Findings, Rule, Verdict

_WIDTH = 110
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")  # training text must not steer the terminal


def _side(symbols: Sequence[str | int]) -> str:
    return " ".join(f"[{symbol}]" if isinstance(symbol, int) else symbol for symbol in symbols) or "(nothing)"


def _wrapped(text: str, indent: int) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=" " * indent, subsequent_indent=" " * indent)


def _tree(sides: Sequence[list[str | int]]) -> Iterator[str]:
    pending = [(0, "  ", "  ")]  # a rule, what stands before it, and what before its children
    while pending:
        number, lead, margin = pending.pop()
        yield f"{lead}{number}: {_side(sides[number])}"
        children = [symbol for symbol in sides[number] if isinstance(symbol, int)]
        pending += [(child, margin + "└─ ", margin + "   ") for child in children[-1:]]
        pending += [(child, margin + "├─ ", margin + "│  ") for child in reversed(children[:-1])]


def _rule(rule: Rule) -> Iterator[str]:
    sides = f"{_side(rule.source)}  →  {_side(rule.target)}" if rule.number else "the pieces side by side"
    yield f"  {rule.number}: {sides}"
    yield f"     score {rule.score:+.2f}, a share of {rule.share:.0%}; {rule.provenance}"
    yield from _wrapped("  ".join(f"{part.feature}={part.value:.3g}({part.score:+.2f})" for part in rule.features), 5)
    for pair in rule.pairs:
        yield from (f"     · {pair.origin}", f"         {pair.source}", f"         {pair.target}")
    yield ""


def _trees(derivation: Derivation) -> Iterator[str]:
    yield from ("Source tree ([n] is a gap that rule n fills)", *_tree([rule.source for rule in derivation.rules]), "")
    yield from ("Translation tree", *_tree([rule.target for rule in derivation.rules]), "")


def _features(parts: Sequence[Contribution]) -> Iterator[str]:
    width = max((len(part.feature) for part in parts), default=0)
    yield f"  {'':{width}} {'value':>9} {'weight':>8} {'score':>8}"
    for name, value, weight, score, meaning in parts:
        yield f"  {name:{width}} {value:9.2f} {weight:8.3f} {score:+8.2f}  {meaning}".rstrip()
    yield from (f"  {'':{width}} {'':18} {sum(part.score for part in parts):+8.2f}  in all", "")


def _verdict(verdict: Verdict, derivations: Sequence[Derivation]) -> Iterator[str]:
    yield from (f"Wanted       {verdict.wanted}", *_wrapped(verdict.message, 2), "")
    if closest := verdict.closest_note:
        yield from (f"  {closest}", "")
    if verdict.differences:
        yield from ("The wanted translation less the decoder's own, by feature", *_features(verdict.differences))
    if verdict.margin is not None:
        yield "The wanted translation's rules"
        for rule in (rule for derivation in derivations for rule in derivation.rules[1:]):
            yield f"  {rule.score:+7.2f}  {rule.number}: {_side(rule.source)}  →  {_side(rule.target)}"
        yield ""


def _lines(findings: Findings) -> Iterator[str]:
    yield from (f"Source       {findings.result.source}", f"Translation  {findings.result.text}", "")
    if findings.stored_note:
        yield from (findings.stored_note, f"  {findings.decoded.text}", "")
    if findings.frame:
        yield from (f"A claim frame gives the fixed wording: {findings.frame}", "")
    for number, derivation in enumerate(findings.derivations, 1):
        if len(findings.derivations) > 1:
            yield from (f"Clause {number} of {len(findings.derivations)}: {derivation.source}", "")
        yield from _trees(derivation)
        yield "Rules, with each feature's value and (what it adds to the score)"
        for rule in derivation.rules:
            yield from _rule(rule)
    yield from ("Score", *_features(findings.features))
    if findings.alternatives:
        yield from ("Alternatives", *(f"  {score:+8.2f}  {text}" for text, score in findings.alternatives), "")
    if findings.verdict:
        yield from _verdict(findings.verdict, findings.wanted_derivations)


def describe(findings: Findings) -> str:
    return "\n".join(_CONTROL.sub(" ", line) for line in _lines(findings)).rstrip()
