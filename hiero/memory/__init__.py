"""The sentence pairs that a model answers from: its training text, and the corrections made since."""
