"""Why a wanted translation was not given: the rules cannot reach it, the search missed it, or it scores lower."""

from collections import Counter
from collections.abc import Iterable, Sequence

from hiero.decode.part_scorer import TooHardError
from hiero.explanation.findings import Contribution, Verdict, contributions
from hiero.explanation.reach import approach, decoder_words, derive, rederive, why_inexact
from hiero.model.result import Result
from hiero.text.glossary import kept_to
from hiero.text.normalize import tidy

_TIE = 1e-3  # scores are sums of 32-bit numbers
_NAMED_WORDS, _NAMED_FEATURES = 8, 2
_CORRECT = "Save it as a correction"
_REMEDY = f"{_CORRECT}, or put its terms in the glossary."


def feature_totals(result: Result) -> Counter[str]:
    totals: Counter[str] = Counter()
    for translation in result.translations:
        totals.update(translation.features)
    return totals


def _listed(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _unreachable(wanted: str, nearest: Result, missing: Sequence[str]) -> Verdict:
    reason = "Each of its words is on offer, but no rules give just these words, in this order, for the whole source."
    if missing:
        names = [f"“{word}”" for word in missing[:_NAMED_WORDS]]
        names += [f"{len(missing) - _NAMED_WORDS} more"] * (len(missing) > _NAMED_WORDS)
        reason = f"No rule for this sentence writes {_listed(names)}."
    message = f"The rules cannot produce this translation. {reason} {_REMEDY}"
    return Verdict(wanted, "unreachable", message, nearest, missing_words=tuple(missing))


def _ranked_lower(margin: float, differences: Sequence[Contribution]) -> str:
    if margin > -_TIE:
        return "The rules can produce this translation, and the model scores it the same as its own."
    lost = (part for part in differences if part.score < 0)
    losses = [f"{part.meaning} ({part.feature})" if part.meaning else part.feature for part in lost]
    return (
        f"The rules can produce this translation, but the model scores it {-margin:.2f} lower. "
        f"It loses most on {_listed(losses[:_NAMED_FEATURES])}. {_REMEDY}"
    )


def _compare(wanted: str, decoded: Result, derived: Result) -> Verdict:
    """Each at its best derivation: a search that found the right words by a poor one has missed nothing."""
    own, totals = rederive(decoded), feature_totals(derived)
    totals.subtract(feature_totals(own))
    differences = tuple(contributions(totals, decoded.decoder.weights))
    margin = sum(part.score for part in differences)
    if margin <= _TIE:
        return Verdict(wanted, "outranked", _ranked_lower(margin, differences), derived, margin, differences)
    message = (
        f"The search missed this translation: the model scores it {margin:.2f} higher than the one that was found. "
        f"A --pop-limit above {decoded.decoder.pop_limit} searches more widely."
    )
    return Verdict(wanted, "missed", message, derived, margin, differences)


def _judge_decoder(decoded: Result, wanted: str, alternatives: Sequence[Result]) -> Verdict:
    words = decoder_words(decoded, wanted)
    if words == decoder_words(decoded, decoded.text):
        message = (
            "The search chose these very words. The two differ only in capitals, spaces, “a” or “an”, numbers or "
            f"reference signs, which are written afterwards. {_CORRECT} to have it just so."
        )
        return Verdict(wanted, "spelling", message)
    if derived := derive(decoded, words):
        return _compare(wanted, decoded, derived)
    # The writer repairs what the decoder wrote, so a line can come out that no derivation spells.
    nearest, missing = approach(decoded, words)
    for other in (nearest, *alternatives):
        if decoder_words(decoded, other.text) == words:
            return _compare(wanted, decoded, rederive(other))
    if not any(map(str.isalnum, missing)) and (doubt := why_inexact(decoded, nearest, words)):
        message = f"No derivation of this translation was found. There may still be one, as {doubt}. {_REMEDY}"
        return Verdict(wanted, "undecided", message, nearest)
    return _unreachable(wanted, nearest, missing)


def judge(result: Result, decoded: Result, wanted: str, alternatives: Sequence[Result]) -> Verdict:
    """`result` is the translator's answer, and `decoded` the decoder's, with its `alternatives`."""
    if tidy(wanted) == tidy(result.text):
        return Verdict(wanted, "same", "This is the translation that is given.")
    glossary = (used.term for used in decoded.terms if not used.term.learnt)
    if broken := [f"“{term.forms[0]}” for {term.source}" for term in glossary if not kept_to(wanted, [term])]:
        message = f"The glossary demands {_listed(dict.fromkeys(broken))}, and outranks all else. Change it there."
        return Verdict(wanted, "glossary", message)
    if tidy(wanted) == tidy(decoded.text):
        message = f"The rules give just this, but a stored translation outranks them ({result.origin}). {_CORRECT}."
        return Verdict(wanted, "stored", message)
    try:
        return _judge_decoder(decoded, wanted, alternatives)
    except TooHardError as error:
        return Verdict(wanted, "undecided", str(error))
