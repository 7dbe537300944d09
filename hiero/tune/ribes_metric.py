"""RIBES as one of sacreBLEU's metrics, so that it gets a signature and the same significance test."""

from collections.abc import Sequence
from typing import Any

from sacrebleu.metrics import BLEU
from sacrebleu.metrics.base import Metric, Score, Signature

from hiero.tune.bleu import word_ids
from hiero.tune.ribes import sentence_ribes


class _Signature(Signature):
    def __init__(self, args: dict[str, Any]) -> None:
        super().__init__(args)
        case = "lc" if args["lowercase"] else "mixed"
        self.info.update(case=case, tok=args["tokenise"].signature(), alpha=0.25, beta=0.1)


class Ribes(Metric):
    _SIGNATURE_TYPE = _Signature

    def __init__(self, tokeniser: str, lowercase: bool, references: Sequence[Sequence[str]]) -> None:
        super().__init__()
        self.tokenise, self.lowercase = BLEU(tokenize=tokeniser).tokenizer, lowercase
        self._ref_cache = self._cache_references(references)

    def _preprocess_segment(self, sent: str) -> str:
        return " ".join(self.tokenise((sent.lower() if self.lowercase else sent).rstrip()).split())

    def _extract_reference_info(self, refs: Sequence[str]) -> dict[str, Any]:
        return {"references": refs}

    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[float]:
        return [float(sentence_ribes(*word_ids([hypothesis], ref_kwargs["references"])[:2])[0]), 1.0]

    def _compute_score_from_stats(self, stats: list[float]) -> Score:
        return Score("RIBES", 100 * float(stats[0] / stats[1]))

    def _aggregate_and_compute(self, stats: list[list[float]]) -> Score:
        return self._compute_score_from_stats([sum(column) for column in zip(*stats, strict=True)])
