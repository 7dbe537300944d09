"""Learning from the decoder: scores, and the weights that maximise them."""
