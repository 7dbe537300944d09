"""Vocabularies and integer-coded corpora."""
