"""Forced alignment of the training data with leaving-one-out (Wuebker, Mauser and Ney 2010), and its count model."""
