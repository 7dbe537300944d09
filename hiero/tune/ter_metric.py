"""sacreBLEU's TER, with the edits counted natively. The counts are the same, and so is the signature."""

from statistics import fmean
from typing import Any

from sacrebleu.metrics import TER

from hiero.tune.bleu import word_ids
from hiero.tune.edits import fewest_edits


class FastTer(TER):
    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[float]:
        references = ref_kwargs["ref_words"]
        ids = word_ids([" ".join(hypothesis.split())], list(map(" ".join, references)))
        return [int(fewest_edits(*ids[:2])[0]), fmean(map(len, references))]
