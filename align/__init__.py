"""Word alignment on integer arrays."""

from align.aligner import MODELS, align_corpus

__all__ = ["MODELS", "align_corpus"]
