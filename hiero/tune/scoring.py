"""Scores of raw text, set up as the language needs: BLEU, chrF and TER through sacreBLEU, and RIBES."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.metrics.base import Metric

from hiero.core.errors import HieroError
from hiero.text.languages import CHINESE, language_code
from hiero.tune.options import OBJECTIVES
from hiero.tune.ribes_metric import Ribes
from hiero.tune.ter_metric import FastTer

METRICS = ("bleu", "chrf", "ter")  # unless others are asked for
TOKENISERS = ("13a", "intl", "zh", "ja-mecab", "char", "none")  # sacreBLEU's others need downloads
_UNSPACED = {**dict.fromkeys(CHINESE, "zh"), "ja": "ja-mecab", **dict.fromkeys(("th", "lo", "km", "my"), "char")}


class Score(NamedTuple):
    metric: str
    value: float
    signature: str
    margin: float | None = None  # half the width of the 95% confidence interval
    p_value: float | None = None  # of the difference from the first system
    length_ratio: float | None = None  # with BLEU, for a single system


def tokeniser_for(language: str) -> str:
    return _UNSPACED.get(language_code(language), "13a")


def tokeniser_for_text(lines: Iterable[str]) -> str:
    """The tokeniser that suits the script. Quoting a few names in another script does not change it."""
    text = "\n".join(lines)
    han, kana, others, words = (
        len(re.findall(pattern, text))
        for pattern in ("[\u3400-\u9fff]", "[\u3041-\u30fa]", "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]", r"\S+")
    )
    if han + kana + others <= words / 2:
        return "13a"
    return "char" if others > han + kana else "ja-mecab" if kana > han / 10 else "zh"


def bleu_tokeniser(language: str) -> Callable[[str], str]:
    """Turns a raw line into the tokens that BLEU counts when it ignores case."""
    tokenise = BLEU(tokenize=tokeniser_for(language)).tokenizer
    return lambda line: " ".join(tokenise(line.lower().rstrip()).split())


def _metric(name: str, tokeniser: str, lowercase: bool, references: Sequence[Sequence[str]]) -> Metric:
    """`references` holds one list of lines for each reference translation."""
    if tokeniser not in TOKENISERS:
        raise HieroError(f"Unknown tokeniser {tokeniser!r}. Choose from {', '.join(TOKENISERS)}.")
    match name.lower():
        case "bleu":
            return BLEU(lowercase=lowercase, tokenize=tokeniser, force=True, references=references)
        case "chrf":
            return CHRF(lowercase=lowercase, references=references)
        case "ter":  # which by convention ignores case
            unspaced = tokeniser in _UNSPACED.values()
            return FastTer(normalized=unspaced, asian_support=unspaced, references=references)
        case "ribes":
            return Ribes(tokeniser, lowercase, references)
    raise HieroError(f"Unknown metric {name!r}. Choose from {', '.join(OBJECTIVES)}.")


def score(
    systems: Sequence[Sequence[str]],
    references: Sequence[Sequence[str]],
    language: str | None = None,
    *,
    metrics: Sequence[str] = METRICS,
    tokeniser: str | None = None,
    lowercase: bool = False,
) -> list[list[Score]]:
    """The scores of each system. A system, like a reference, is a list of lines.

    Several systems are each compared with the first by paired bootstrap resampling.
    """
    texts = [*systems, *references]
    if not systems or not references or any(isinstance(text, str) for text in texts):
        raise HieroError("Give a list of systems and a list of references, each of them a list of lines.")
    if len({len(text) for text in texts}) > 1 or not texts[0]:
        raise HieroError("Systems and references must all have the same number of lines, and at least one.")
    tokeniser = tokeniser or (tokeniser_for(language) if language else tokeniser_for_text(references[0]))
    scorers = [_metric(name, tokeniser, lowercase, references) for name in dict.fromkeys(metrics)]
    if len(systems) == 1:
        return [[_score_alone(systems[0], scorer) for scorer in scorers]]
    return [list(row) for row in zip(*(_compare(systems, scorer) for scorer in scorers), strict=True)]


def _score_alone(system: Sequence[str], metric: Metric) -> Score:
    result = metric.corpus_score(system, None)
    return Score(result.name, result.score, str(metric.get_signature()), length_ratio=getattr(result, "ratio", None))


def _compare(systems: Sequence[Sequence[str]], metric: Metric) -> list[Score]:
    from sacrebleu.significance import PairedTest, Result

    signatures, columns = PairedTest([("", lines) for lines in systems], {"": metric}, None, test_type="bs")()
    [(name, signature)] = signatures.items()
    results = [result for result in columns[name] if isinstance(result, Result)]
    for result in results[1:]:
        if result.score == results[0].score:  # sacreBLEU calls the lack of any difference significant
            result.p_value = 1.0
    return [Score(name, result.score, str(signature), float(result.ci or 0), result.p_value) for result in results]
