"""Vocabularies, integer-coded corpora, and the text pipeline that makes them from raw lines."""
