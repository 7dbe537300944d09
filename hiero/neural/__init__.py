"""A small network that reads the whole source sentence, and tells the decoder which rules fit where."""
