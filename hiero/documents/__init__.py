"""Translating documents and keeping their structure.

A format gives `Passage`s: plain text, and marks on it. The text is translated with no markup in it, so that words,
terms and the memory are found as usual. The marks then follow the word links into the translation.
"""
