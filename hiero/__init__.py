"""Hierarchical phrase-based machine translation."""
