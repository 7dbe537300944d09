"""Word alignment on integer arrays. See docs/alignment.md."""

from align.aligner import Aligner, Alignment, align_corpus
from align.bitext import Bitext
from align.gold import Gold, Scores, score_links
from align.settings import MODELS, SUPERVISED_MODELS, Settings, check_model
from align.storage import load_aligner, save_aligner

__all__ = [
    "MODELS",
    "SUPERVISED_MODELS",
    "Aligner",
    "Alignment",
    "Bitext",
    "Gold",
    "Scores",
    "Settings",
    "align_corpus",
    "check_model",
    "load_aligner",
    "save_aligner",
    "score_links",
]
