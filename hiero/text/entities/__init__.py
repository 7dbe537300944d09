"""Spans that must come through a translation exactly: finding them, pairing them across languages, rendering them."""
