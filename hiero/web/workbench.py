"""What the workbench page asks for. It gets HTML, so that page and notebook show an explanation the same way."""

import math
from functools import partial

from hiero.core.markup import Html, join, tag
from hiero.explanation.as_html import draw_sides, note, pair_list, sections
from hiero.explanation.explain import LONGEST_SOURCE, LONGEST_WANTED, explain
from hiero.explanation.linked import linked_lines
from hiero.grammar.symbols import Gap
from hiero.memory.corrections import Update
from hiero.memory.pairs import StoredPair
from hiero.model.rules import Found, ModelRules
from hiero.model.translator import Translator
from hiero.text.normalize import tidy
from hiero.web.fields import Fields
from hiero.web.refusal import Refusal
from hiero.web.service import Endpoint, Service

_LONGEST_PHRASE = 200  # characters
_MOST_RULES, _MOST_UPDATES, _MOST_PAIRS = 60, 200, 5  # that are listed
_ORIGIN = "workbench"


def _line(translator: Translator, line: str) -> dict[str, str]:
    result = translator.detail(line)
    source, target = linked_lines(result)
    kinds = dict.fromkeys(part.answered_by for part in result.parts if part.stored)
    badge = tag("span.stored", " and ".join(kinds), title=result.origin) if kinds else None
    cells = (
        tag("div", source, lang=translator.source_language),
        tag("div", target, badge, lang=translator.target_language),
    )
    row = tag("div.line", cells, tabindex=0, hidden=None if result.text else "")
    return {"source": line, "text": result.text, "html": row}


async def translate(service: Service, fields: Fields) -> list[dict[str, str]]:
    return await service.workers.map(partial(_line, service.translator), fields.text("q").split("\n"))


async def inspect(service: Service, fields: Fields) -> dict[str, Html]:
    line, wanted = fields.text("q"), fields.text("wanted", "") or None
    return await service.workers.run(lambda: sections(explain(service.translator, line, wanted)))


def _found_rule(found: Found) -> Html:
    rule = found.rule
    sides = (
        [symbol.number if isinstance(symbol, Gap) else symbol for symbol in side] for side in (rule.source, rule.target)
    )
    chance = f"{math.exp(rule.features['EgivenF']):.0%} of the time" if "EgivenF" in rule.features else None
    return tag("details.hiero-rule", tag("summary", draw_sides(*sides), tag("small", chance)), pair_list(found.pairs))


def _rules(translator: Translator, phrase: str) -> Html:
    rules = ModelRules(translator)
    found = rules.lookup(phrase, limit=_MOST_RULES)
    lead = "The best first." + " Open a rule to see sentences that it comes from." * any(one.pairs for one in found)
    if not found:
        found = rules.lookup(phrase, within=True, limit=3)[:_MOST_RULES]
        lead = "No rule translates all of this at once. These fit its parts." if found else "No rule fits any of this."
    return join(note(lead), map(_found_rule, found))


async def look_up(service: Service, fields: Fields) -> dict[str, Html]:
    phrase = fields.text("q", longest=_LONGEST_PHRASE)
    return {"html": await service.workers.run(lambda: _rules(service.translator, phrase))}


def _check_writable(service: Service) -> None:
    if service.read_only:
        raise Refusal(403, "This server takes no corrections, since it was started with --read-only.")


def _correct(translator: Translator, source: str, target: str) -> str:
    update = translator.update([(source, target)], _ORIGIN)
    if not translator.uses_memory:
        return "Saved. With --no-memory the model learns from it, but does not repeat it word for word."
    if tidy(translator.translate(source)) != tidy(target):
        return "Saved, but the glossary outranks it for this sentence."
    terms = "".join(f" New term: {term} → {taught}." for term, taught in update.corrections[0].terms)
    return f"Saved, and in use from now on.{terms} You can take it back under Corrections."


async def correct(service: Service, fields: Fields) -> dict[str, str]:
    _check_writable(service)
    source, target = fields.text("q", longest=LONGEST_SOURCE), fields.text("translation", longest=LONGEST_WANTED)
    if "\n" in source.strip():
        raise Refusal(400, "The source has several lines. Correct one at a time.")
    return {"message": await service.workers.run(lambda: _correct(service.translator, source, target))}


async def undo(service: Service, fields: Fields) -> dict[str, int]:
    _check_writable(service)
    number = fields.number("number", 10**9)
    return {"number": (await service.workers.run(lambda: service.translator.undo(number))).number}


def _update(update: Update) -> Html:
    count = f"{len(update.corrections):,} pair{'s' * (len(update.corrections) != 1)}"
    shown = update.corrections[:_MOST_PAIRS]
    return tag(
        "section.update",
        tag(
            "div.heading",
            tag("span", f"Update {update.number}: {count} from {update.name}, ", tag("time", update.time)),
            tag("button.quiet.changes-model", "Take back", data_update=update.number, data_count=count),
        ),
        pair_list(
            StoredPair(entry.source, entry.target, "; ".join(f"new term: {a} → {b}" for a, b in entry.terms))
            for entry in shown
        ),
        note(f"And {more:,} more.") if (more := len(update.corrections) - len(shown)) else None,
    )


def _updates(translator: Translator) -> Html:
    if not (updates := translator.updates()):
        return tag("p.empty", "There are no corrections yet. Translate a line, edit it, and save it.")
    older = note("For older ones, run: hiero update MODEL --list") if len(updates) > _MOST_UPDATES else None
    return join(map(_update, reversed(updates[-_MOST_UPDATES:])), older)


async def corrections(service: Service, fields: Fields) -> dict[str, Html]:
    return {"html": await service.workers.run(lambda: _updates(service.translator))}


async def accept_key(service: Service, fields: Fields) -> dict[str, bool]:
    return {"success": True}


ENDPOINTS = (
    Endpoint("POST", "/workbench/key", accept_key),
    Endpoint("POST", "/workbench/translate", translate),
    Endpoint("POST", "/workbench/explain", inspect),
    Endpoint("POST", "/workbench/rules", look_up),
    Endpoint("POST", "/workbench/corrections", corrections),
    Endpoint("POST", "/workbench/correct", correct),
    Endpoint("POST", "/workbench/undo", undo),
)
